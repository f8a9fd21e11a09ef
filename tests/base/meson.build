test_groups += {'folder': 'base', 'names': ['range-map', 'table']}
