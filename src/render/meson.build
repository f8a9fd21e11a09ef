render_deps = [analysis_dep, store_dep, pangocairo_dep, math_dep]

render_lib = static_library('sts-render',
  'sts-brush.c',
  'sts-canvas.c',
  'sts-flame-graph.c',
  'sts-graph-layout.c',
  'sts-lane-id.c',
  'sts-lanes.c',
  'sts-layout.c',
  'sts-paint-axis.c',
  'sts-paint-bookmarks.c',
  'sts-paint-core.c',
  'sts-paint-file.c',
  'sts-paint-items.c',
  'sts-paint-overlay.c',
  'sts-paint-thread.c',
  'sts-paint-waits.c',
  'sts-paint.c',
  'sts-palette.c',
  'sts-pick.c',
  'sts-scene.c',
  'sts-span-charts.c',
  'sts-wait-picture.c',
  dependencies: [render_deps, json_glib_dep],
)

render_dep = declare_dependency(link_with: render_lib, include_directories: '.', dependencies: render_deps)
