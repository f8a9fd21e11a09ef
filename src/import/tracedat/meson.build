import_sources += files(
  'sts-trace-dat-reader.c',
)
