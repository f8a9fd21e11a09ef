test_groups += {'folder': 'base', 'names': ['mapping', 'range-map', 'table']}
