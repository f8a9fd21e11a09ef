import_sources += files(
  'sts-annotations.c',
  'sts-bundle-events.c',
  'sts-bundles.c',
  'sts-callstacks.c',
  'sts-clocks.c',
  'sts-ftrace-names.c',
  'sts-packets.c',
  'sts-perfetto-reader.c',
  'sts-sequence.c',
  'sts-track-descriptors.c',
  'sts-track-events.c',
  'sts-wire.c',
)

import_deps += [dependency('zlib'), dependency('libzstd')]
