test_groups += {'folder': 'journal', 'names': ['journal', 'journal-hangs', 'journal-waits', 'watch'], 'dependencies': [record_dep, markers_dep]}
