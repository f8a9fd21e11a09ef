data_dir = meson.current_source_dir()
app_schema = files(app_id + '.gschema.xml')
demos = files('demo/game.stallscope.xz', 'demo/frames-dwarf.script.txt.xz', 'demo/frames.ftrace.txt.xz')
datadir = get_option('datadir')

subdir('completion')
install_man('man/stallscope-cli.1')

desktop_files = []
if not has_gui
  subdir_done()
endif

install_man('man/stallscope.1')
install_data(demos, install_dir: datadir / meson.project_name())
install_data(app_schema, install_dir: datadir / 'glib-2.0/schemas')
install_data(app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
install_data(app_id + '-symbolic.svg', install_dir: datadir / 'icons/hicolor/symbolic/apps')

foreach file : [
  {'input': '.desktop', 'output': '.desktop', 'type': 'desktop', 'folder': 'applications'},
  {'input': '.metainfo.xml', 'output': '.metainfo.xml', 'type': 'xml', 'folder': 'metainfo'},
  {'input': '.mime.xml', 'output': '.xml', 'type': 'xml', 'folder': 'mime/packages'},
]
  desktop_files += i18n.merge_file(
    input: app_id + file['input'],
    output: app_id + file['output'],
    type: file['type'],
    po_dir: '../po',
    install: true,
    install_dir: datadir / file['folder'],
  )
endforeach

# A system without one of these programs has no cache of that kind to refresh.
gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: find_program('gtk4-update-icon-cache', 'gtk-update-icon-cache', required: false).found(),
  update_desktop_database: find_program('update-desktop-database', required: false).found(),
  update_mime_database: find_program('update-mime-database', required: false).found(),
)
