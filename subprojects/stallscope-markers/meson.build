project('stallscope-markers', 'c', version: '1.0.0', license: 'MIT', meson_version: '>= 0.54')

# The header needs POSIX, which a strict -std=c11 hides.
compile_args = ['-D_DEFAULT_SOURCE']

stallscope_markers_dep = declare_dependency(include_directories: '.', compile_args: compile_args)
meson.override_dependency('stallscope-markers', stallscope_markers_dep)

if get_option('install')
  install_headers('stallscope-markers.h')
  import('pkgconfig').generate(
    name: 'stallscope-markers',
    description: 'Spans, flags, messages and counters for Stallscope’s recorder',
    extra_cflags: compile_args,
    install_dir: get_option('datadir') / 'pkgconfig',
  )
endif
