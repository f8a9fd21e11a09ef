test_groups += {'folder': 'journal', 'names': ['journal', 'journal-waits'], 'dependencies': [record_dep, markers_dep]}
