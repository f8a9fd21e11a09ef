programs = [stallscope_cli] + (has_gui ? [stallscope] : [])
parts = (has_gui ? ['gui'] : []) + (has_recorder ? ['recorder'] : [])
script = {'suite': 'install', 'protocol': 'tap', 'env': test_env, 'timeout': 300}

test('options', find_program('test-options'), args: [meson.project_build_root(), programs], kwargs: script)

# The script knows the usual folders only.
if [get_option('bindir'), get_option('datadir'), get_option('includedir'), get_option('mandir')] == ['bin', 'share', 'include', 'share/man']
  test('installed', find_program('test-installed'),
    args: [find_program('meson').full_path(), meson.project_build_root(), get_option('prefix'), parts],
    depends: programs + desktop_files + translations + (has_recorder ? [record_helper] : []),
    kwargs: script,
  )
endif

if has_gui
  test('wayland', find_program('test-wayland'),
    args: [stallscope, stallscope_cli],
    depends: app_files,
    kwargs: script + {'env': {'ASAN_OPTIONS': 'detect_leaks=0'}},
  )
endif

localedef = find_program('localedef', required: false)
if not (localedef.found() and import('fs').exists('/usr/share/i18n/locales/de_DE'))
  message('The tests in German need localedef and its sources')
  subdir_done()
endif

german = translations + custom_target(output: 'de_DE.UTF-8', command: [localedef, '-i', 'de_DE', '-f', 'UTF-8', '@OUTPUT@'])
german_env = {'STALLSCOPE_LOCALE_DIR': meson.project_build_root() / 'po', 'LOCPATH': meson.current_build_dir()}

test('locale', find_program('test-locale'),
  args: [stallscope_cli, german_env['STALLSCOPE_LOCALE_DIR'], german_env['LOCPATH']],
  depends: german,
  kwargs: script,
)

if is_variable('driver_dep')
  foreach file : app_files
    german += custom_target(input: file, output: '@PLAINNAME@', command: ['cp', '@INPUT@', '@OUTPUT@'])
  endforeach
  test('german-window', find_program('../app/on-xvfb'),
    args: executable('test-german-window', 'test-german-window.c', include_directories: '../app', dependencies: driver_dep),
    depends: german,
    kwargs: script + {'env': window_env + german_env},
  )
endif
