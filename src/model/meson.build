model_deps = [base_dep]

model_lib = static_library('sts-model',
  'sts-arguments.c',
  'sts-capture.c',
  'sts-channel.c',
  'sts-core.c',
  'sts-devices.c',
  'sts-element-kinds.c',
  'sts-element.c',
  'sts-function-name.c',
  'sts-holds.c',
  'sts-items.c',
  'sts-origin.c',
  'sts-overview.c',
  'sts-program.c',
  'sts-resources.c',
  'sts-spans.c',
  'sts-stacks.c',
  'sts-stems.c',
  'sts-terms.c',
  'sts-thread.c',
  'sts-track.c',
  'sts-waits.c',
  dependencies: model_deps,
)

model_dep = declare_dependency(link_with: model_lib, include_directories: '.', dependencies: model_deps)
