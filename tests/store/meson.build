test_groups += {
  'folder': 'store',
  'names': ['native', 'saved-ranges'],
  'dependencies': [record_dep, json_glib_dep],
}
test_groups += {'folder': 'store', 'names': ['bookmarks'], 'runs': stallscope_cli}
