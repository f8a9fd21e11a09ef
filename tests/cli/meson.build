test_groups += {
  'folder': 'cli',
  'names': ['cli', 'mishaps', 'privacy', 'report', 'why-commands'],
  'dependencies': json_glib_dep,
  'runs': stallscope_cli,
}

generators_dep = declare_dependency(compile_args: [
  '-DSTS_MAKE_CAPTURE="@0@"'.format(make_capture.full_path()),
  '-DSTS_MAKE_TRACE_JSON="@0@"'.format(make_trace_json.full_path()),
])
test_groups += {
  'folder': 'cli',
  'names': ['large-files', 'threads'],
  'dependencies': generators_dep,
  'runs': [stallscope_cli, make_capture, make_trace_json],
}
