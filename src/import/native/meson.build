import_sources += files(
  'sts-adopt.c',
  'sts-checked-files.c',
  'sts-crop.c',
  'sts-journal-async.c',
  'sts-journal-reader.c',
  'sts-journal-records.c',
  'sts-journal-stacks.c',
  'sts-native-check.c',
  'sts-native-layout.c',
  'sts-native-reader.c',
  'sts-save.c',
)

import_deps += [markers_dep, dependency('zlib')]
