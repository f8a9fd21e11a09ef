import_sources += files(
  'sts-perf-data-reader.c',
)
