import_sources += files(
  'sts-frame-text.c',
  'sts-ftrace-reader.c',
  'sts-line-blocks.c',
  'sts-lines.c',
  'sts-packed-atrace-reader.c',
  'sts-perf-script-reader.c',
  'sts-strace-line.c',
  'sts-strace-reader.c',
  'sts-strace-survey.c',
  'sts-systrace-reader.c',
  'sts-tracepoint-text.c',
)
