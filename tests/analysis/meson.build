test_groups += {'folder': 'analysis', 'names': ['android', 'filters', 'program', 'wait-fields', 'findings', 'query-context', 'holders', 'real-programs', 'stories', 'tasks', 'why', 'why-properties']}
test_groups += {'folder': 'analysis', 'names': ['waits'], 'dependencies': render_dep}
