data_dir = meson.current_source_dir()
app_schema = files(app_id + '.gschema.xml')
demos = files('demo/framelab.stallscope.xz', 'demo/frames-dwarf.script.txt.xz', 'demo/frames.ftrace.txt.xz')

install_data(demos, install_dir: get_option('datadir') / meson.project_name())
install_data(app_schema, install_dir: get_option('datadir') / 'glib-2.0/schemas')
install_data(app_id + '.svg', install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps')

i18n.merge_file(
  input: app_id + '.desktop',
  output: app_id + '.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: get_option('datadir') / 'applications',
)

gnome.post_install(glib_compile_schemas: true)
