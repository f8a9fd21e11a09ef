store_deps = [model_dep, gio_unix_dep, libdeflate_dep, zlib_dep]

store_lib = static_library('sts-store',
  'sts-adopt.c',
  'sts-bookmark-store.c',
  'sts-bookmark-text.c',
  'sts-checked-files.c',
  'sts-checksum.c',
  'sts-crop.c',
  'sts-fingerprint.c',
  'sts-native-bookmarks.c',
  'sts-native-cells.c',
  'sts-native-check.c',
  'sts-native-layout.c',
  'sts-replace.c',
  'sts-save.c',
  'sts-spot-check.c',
  dependencies: store_deps,
)

store_dep = declare_dependency(link_with: store_lib, include_directories: '.', dependencies: store_deps)
