base_deps = [gio_dep, dependency('threads')]

base_lib = static_library('sts-base',
  'sts-cells.c',
  'sts-huge-pages.c',
  'sts-id-map.c',
  'sts-mapping.c',
  'sts-memory.c',
  'sts-order.c',
  'sts-peaks.c',
  'sts-query-context.c',
  'sts-query-map.c',
  'sts-range-map.c',
  'sts-strings.c',
  'sts-table.c',
  'sts-time.c',
  'sts-workers.c',
  dependencies: base_deps,
)

base_dep = declare_dependency(link_with: base_lib, include_directories: '.', dependencies: base_deps)
