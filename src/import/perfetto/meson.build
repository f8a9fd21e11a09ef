import_sources += files(
  'sts-perfetto-reader.c',
)
