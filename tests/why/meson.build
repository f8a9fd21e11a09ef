plain_tests += ['why/findings', 'why/why', 'why/why-properties']

test('why-commands',
  executable('test-why-commands', 'test-why-commands.c',
    c_args: '-DSTS_CLI="@0@"'.format(stallscope_cli.full_path()),
    dependencies: test_dep,
  ),
  suite: 'why',
  protocol: 'tap',
  env: test_env,
  timeout: 300,
  depends: stallscope_cli,
)

# For score-findings.
executable('planted', 'planted.c', kwargs: shipped)
