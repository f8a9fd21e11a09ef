app_resources = gnome.compile_resources('sts-resources', '../../ui/stallscope.gresource.xml',
  source_dir: ['../../ui', '../../data'],
  c_name: 'sts',
)

app_deps = [gio_unix_dep, import_dep, record_dep, render_dep, gtk_dep, adwaita_dep]

app_lib = static_library('sts-app',
  'sts-activity-list.c',
  'sts-application.c',
  'sts-call-tree-pane.c',
  'sts-canvas-area.c',
  'sts-compare-pane.c',
  'sts-copying.c',
  'sts-details-pane.c',
  'sts-divider.c',
  'sts-editor.c',
  'sts-facet-list.c',
  'sts-facet-window.c',
  'sts-file-watch.c',
  'sts-filter-bar.c',
  'sts-filters-pane.c',
  'sts-findings-pane.c',
  'sts-flame-view.c',
  'sts-gtk-fixes.c',
  'sts-lane-menu.c',
  'sts-menus.c',
  'sts-naming.c',
  'sts-pane.c',
  'sts-query.c',
  'sts-range-details.c',
  'sts-range-summary.c',
  'sts-recent.c',
  'sts-record-dialog.c',
  'sts-saving.c',
  'sts-search-pane.c',
  'sts-session-queries.c',
  'sts-session.c',
  'sts-settings.c',
  'sts-sheet-columns.c',
  'sts-sheet-cursor.c',
  'sts-sheet-rows.c',
  'sts-sheet-view.c',
  'sts-spans-pane.c',
  'sts-stack-view.c',
  'sts-symbols-dialog.c',
  'sts-table-pane.c',
  'sts-threads-pane.c',
  'sts-timeline-input.c',
  'sts-timeline.c',
  'sts-why-card.c',
  'sts-why-pane.c',
  'sts-widgets.c',
  'sts-window.c',
  'sts-workspace-actions.c',
  'sts-workspace.c',
  app_resources,
  c_args: '-DSTS_DATA_DIR="@0@"'.format(get_option('prefix') / get_option('datadir')),
  dependencies: app_deps,
)

# The program finds these beside itself until it is installed.
app_files = [
  custom_target(output: 'gschemas.compiled', input: app_schema, build_by_default: true,
    command: [find_program('glib-compile-schemas'), '--strict', '--targetdir=@OUTDIR@', data_dir]),
]
foreach demo : demos
  app_files += import('fs').copyfile(demo)
endforeach

app_dep = declare_dependency(link_with: app_lib, include_directories: '.', dependencies: app_deps)

stallscope = executable('stallscope', 'main.c', dependencies: app_dep, install: true)
