test_groups += {'folder': 'model', 'names': ['sums']}
