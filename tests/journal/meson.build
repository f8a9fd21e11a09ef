test_groups += {'folder': 'journal', 'names': ['journal', 'journal-hangs', 'journal-waits'], 'dependencies': [record_dep, markers_dep]}
