import_sources += files(
  'sts-event-format.c',
  'sts-gpu-tracepoints.c',
  'sts-io-tracepoints.c',
  'sts-record-stacks.c',
  'sts-task-tracepoints.c',
  'sts-trace-dat-reader.c',
  'sts-tracepoint.c',
  'sts-tracing-data.c',
)
