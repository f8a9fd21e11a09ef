project('stallscope', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu17', 'warning_level=2', 'buildtype=debugoptimized'],
)

app_id = 'org.stallscope.Stallscope'
gnome = import('gnome')
i18n = import('i18n')
cc = meson.get_compiler('c')

gio_dep = dependency('gio-2.0', version: '>= 2.74')
gio_unix_dep = dependency('gio-unix-2.0')
json_glib_dep = dependency('json-glib-1.0', version: '>= 1.6')
libarchive_dep = dependency('libarchive', version: '>= 3.6')
libdeflate_dep = dependency('libdeflate')
yajl_dep = dependency('yajl', version: '>= 2.1')
zlib_dep = dependency('zlib')
zstd_dep = dependency('libzstd', version: '>= 1.4')
pangocairo_dep = dependency('pangocairo')
gtk_dep = dependency('gtk4', version: '>= 4.8', required: get_option('gui'))
adwaita_dep = dependency('libadwaita-1', version: '>= 1.2', required: get_option('gui'))
has_gui = gtk_dep.found() and adwaita_dep.found()
markers_dep = subproject('stallscope-markers').get_variable('stallscope_markers_dep')
math_dep = cc.find_library('m', required: false)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="Stallscope"',
  '-DGETTEXT_PACKAGE="@0@"'.format(meson.project_name()),
  '-DSTS_APP_ID="@0@"'.format(app_id),
  '-DSTS_VERSION="@0@"'.format(meson.project_version()),
  '-DSTS_LOCALE_DIR="@0@"'.format(get_option('prefix') / get_option('localedir')),
  # Debian 12's versions are the floor: anything newer is a build error on every distribution.
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
  '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    # Callbacks have fixed signatures, and structs are zeroed by leaving fields out.
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

# A layer sees only the headers of the layers that it depends on, so includes point one way.
subdir('src/base')
subdir('src/model')
subdir('src/journal')
subdir('src/symbols')
subdir('src/store')
subdir('src/import')
subdir('src/present')
subdir('src/analysis')
subdir('src/render')
subdir('src/report')
subdir('src/record')
subdir('src/cli')
subdir('data')
if has_gui
  subdir('src/app')
else
  # Whatever is built from these is left out too.
  app_dep = disabler()
  stallscope = disabler()
  app_files = []
endif
subdir('po')
alias_target('programs', stallscope_cli, translations,
  has_gui ? [stallscope, app_files] : [], has_recorder ? record_helper : [])
if get_option('tests')
  subdir('tests')
endif

summary({'Window': has_gui, 'Recorder': has_recorder, 'Tests': get_option('tests')}, bool_yn: true)
