import_sources += files(
  'sts-frame-text.c',
  'sts-ftrace-reader.c',
  'sts-gpu-text.c',
  'sts-io-text.c',
  'sts-lines.c',
  'sts-marker-text.c',
  'sts-packed-atrace-reader.c',
  'sts-perf-script-reader.c',
  'sts-sched-text.c',
  'sts-strace-reader.c',
  'sts-systrace-reader.c',
  'sts-tracepoint-text.c',
)
