import_sources += files(
  'sts-block-tracepoints.c',
  'sts-call-tracepoints.c',
  'sts-file-system-tracepoints.c',
  'sts-gpu-tracepoints.c',
  'sts-marker-text.c',
  'sts-marker-tracepoints.c',
  'sts-printed-fields.c',
  'sts-sched-tracepoints.c',
  'sts-task-tracepoints.c',
  'sts-tracepoint.c',
)
