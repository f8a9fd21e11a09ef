model_lib = static_library('sts-model',
  'sts-capture.c',
  'sts-channel.c',
  'sts-core.c',
  'sts-element.c',
  'sts-id-map.c',
  'sts-items.c',
  'sts-peaks.c',
  'sts-stacks.c',
  'sts-strings.c',
  'sts-table.c',
  'sts-terms.c',
  'sts-thread.c',
  'sts-time.c',
  'sts-track.c',
  dependencies: gio_dep,
)

model_dep = declare_dependency(link_with: model_lib, include_directories: '.', dependencies: gio_dep)
