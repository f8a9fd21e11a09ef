plain_tests += [
  'kernel-formats/driver-events',
  'kernel-formats/file-calls',
  'kernel-formats/strace',
  'kernel-formats/systrace',
  'kernel-formats/tracepoints',
]

test('trace-dat',
  executable('test-trace-dat', 'test-trace-dat.c', 'sts-dat-writer.c', dependencies: [test_dep, dependency('libzstd')]),
  suite: 'kernel-formats',
  protocol: 'tap',
  env: test_env,
  timeout: 300,
)
