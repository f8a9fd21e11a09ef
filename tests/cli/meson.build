shell_dep = declare_dependency(
  compile_args: '-DSTS_CLI="@0@"'.format(stallscope_cli.full_path()),
  include_directories: '.',
  dependencies: test_dep,
)

foreach name : ['cli', 'mishaps', 'privacy']
  program = executable('test-' + name, 'test-' + name + '.c', dependencies: [shell_dep, json_glib_dep])
  test(name, program, suite: 'cli', protocol: 'tap', env: test_env, depends: stallscope_cli, timeout: 300)
endforeach
