import_sources += files(
  'sts-json-reader.c',
)
