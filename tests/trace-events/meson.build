plain_tests += [
  'trace-events/json',
  'trace-events/json-damage',
  'trace-events/json-mending',
  'trace-events/json-samples',
  'trace-events/perfetto-kernel',
  'trace-events/perfetto-tasks',
  'trace-events/perfetto-tracepoints',
  'trace-events/perfetto-tracks',
  'trace-events/span-pairing',
]

test('archives',
  executable('test-archives', 'test-archives.c', dependencies: [test_dep, libarchive_dep]),
  suite: 'trace-events',
  protocol: 'tap',
  env: test_env,
  timeout: 300,
)
