app_resources = gnome.compile_resources('sts-resources', '../../ui/stallscope.gresource.xml',
  source_dir: ['../../ui', '../../data'],
  c_name: 'sts',
)

app_deps = [gio_unix_dep, import_dep, record_dep, render_dep, gtk_dep, adwaita_dep]

app_includes = include_directories(
  'dialogs',
  'panes',
  'session',
  'shell',
  'table',
  'timeline',
  'widgets',
)

app_lib = static_library('sts-app',
  'dialogs/sts-bookmark-editor.c',
  'dialogs/sts-facet-window.c',
  'dialogs/sts-process-picker.c',
  'dialogs/sts-processes.c',
  'dialogs/sts-recent-commands.c',
  'dialogs/sts-record-dialog.c',
  'dialogs/sts-symbols-dialog.c',
  'panes/sts-activity-list.c',
  'panes/sts-call-tree-pane.c',
  'panes/sts-capture-window.c',
  'panes/sts-compare-pane.c',
  'panes/sts-details-pane.c',
  'panes/sts-facet-list.c',
  'panes/sts-filter-bar.c',
  'panes/sts-filters-pane.c',
  'panes/sts-findings-pane.c',
  'panes/sts-flame-view.c',
  'panes/sts-outliers-pane.c',
  'panes/sts-pane.c',
  'panes/sts-range-details.c',
  'panes/sts-range-summary.c',
  'panes/sts-search-pane.c',
  'panes/sts-spans-pane.c',
  'panes/sts-stack-view.c',
  'panes/sts-table-pane.c',
  'panes/sts-threads-pane.c',
  'panes/sts-wait-graph-view.c',
  'panes/sts-waits-pane.c',
  'panes/sts-why-card.c',
  'panes/sts-why-pane.c',
  'session/sts-query.c',
  'session/sts-saving.c',
  'session/sts-session-bookmarks.c',
  'session/sts-session-queries.c',
  'session/sts-session-state.c',
  'session/sts-session.c',
  'shell/sts-application.c',
  'shell/sts-bookmarks-button.c',
  'shell/sts-file-watch.c',
  'shell/sts-recent.c',
  'shell/sts-settings.c',
  'shell/sts-tabs.c',
  'shell/sts-window.c',
  'shell/sts-workspace-actions.c',
  'shell/sts-workspace.c',
  'table/sts-table-cells.c',
  'table/sts-table-columns.c',
  'table/sts-table-cursor.c',
  'table/sts-table-rows.c',
  'table/sts-table-view.c',
  'timeline/sts-lane-menu.c',
  'timeline/sts-timeline-input.c',
  'timeline/sts-timeline-view.c',
  'timeline/sts-timeline.c',
  'widgets/sts-accessibility.c',
  'widgets/sts-canvas-area.c',
  'widgets/sts-copying.c',
  'widgets/sts-divider.c',
  'widgets/sts-editor.c',
  'widgets/sts-gtk-fixes.c',
  'widgets/sts-menus.c',
  'widgets/sts-widgets.c',
  app_resources,
  c_args: '-DSTS_DATA_DIR="@0@"'.format(get_option('prefix') / get_option('datadir')),
  include_directories: app_includes,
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

app_dep = declare_dependency(link_with: app_lib, include_directories: app_includes, dependencies: app_deps)

stallscope = executable('stallscope', 'main.c', dependencies: app_dep, install: true)
