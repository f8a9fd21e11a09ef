test_groups += {'folder': 'analysis', 'names': ['filters', 'findings', 'query-context', 'why', 'why-properties']}
