import_sources += files(
  'sts-event-format.c',
  'sts-merge.c',
  'sts-record-stacks.c',
  'sts-ring-buffer.c',
  'sts-trace-dat-file.c',
  'sts-trace-dat-reader.c',
  'sts-tracing-data.c',
  'sts-unpacker.c',
)

import_deps += dependency('libzstd', version: '>= 1.4')
