test_groups += {
  'folder': 'store',
  'names': ['native', 'native-checks', 'native-ranges', 'saved-ranges'],
  'dependencies': [record_dep, json_glib_dep],
}
test_groups += {'folder': 'store', 'names': ['bookmarks'], 'runs': stallscope_cli}
