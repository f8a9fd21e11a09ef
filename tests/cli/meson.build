program = executable('test-cli', 'test-cli.c',
  c_args: '-DSTS_CLI="@0@"'.format(stallscope_cli.full_path()),
  dependencies: [test_dep, json_glib_dep],
)
test('cli', program, suite: 'cli', protocol: 'tap', env: test_env, depends: stallscope_cli, timeout: 300)
