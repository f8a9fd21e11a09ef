import_sources += files(
  'sts-annotations.c',
  'sts-bundle-events.c',
  'sts-bundles.c',
  'sts-callstacks.c',
  'sts-clocks.c',
  'sts-ftrace-names.c',
  'sts-packets.c',
  'sts-perfetto-reader.c',
  'sts-samples.c',
  'sts-sequence.c',
  'sts-task-ids.c',
  'sts-task-states.c',
  'sts-timebase.c',
  'sts-trace-files.c',
  'sts-track-descriptors.c',
  'sts-track-events.c',
  'sts-unread-packets.c',
  'sts-wire.c',
)

import_deps += [dependency('zlib'), dependency('libzstd')]
