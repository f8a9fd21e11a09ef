test_groups += {'folder': 'analysis', 'names': ['filters', 'program', 'wait-fields', 'findings', 'query-context', 'why', 'why-properties']}
