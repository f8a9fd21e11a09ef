test_groups += {'folder': 'journal', 'names': ['journal'], 'dependencies': [record_dep, markers_dep]}
