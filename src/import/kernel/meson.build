import_sources += files(
  'sts-gpu-tracepoints.c',
  'sts-io-tracepoints.c',
  'sts-keyed-text.c',
  'sts-marker-text.c',
  'sts-task-tracepoints.c',
  'sts-tracepoint.c',
)
