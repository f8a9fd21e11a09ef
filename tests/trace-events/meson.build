plain_tests += [
  'trace-events/json',
  'trace-events/json-damage',
  'trace-events/json-mending',
  'trace-events/json-samples',
  'trace-events/perfetto-kernel',
  'trace-events/perfetto-tracks',
  'trace-events/span-pairing',
]
