test_groups += {'folder': 'present', 'names': ['labels', 'exports']}
