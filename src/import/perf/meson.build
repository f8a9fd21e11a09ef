import_sources += files(
  'sts-perf-data-reader.c',
  'sts-perf-features.c',
  'sts-perf-ids.c',
  'sts-perf-layouts.c',
  'sts-perf-mappings.c',
  'sts-perf-queue.c',
  'sts-perf-session.c',
  'sts-perf-splitter.c',
  'sts-perf-stacks.c',
  'sts-perf-timeline.c',
  'sts-simpleperf.c',
)

import_deps += dependency('libzstd')
