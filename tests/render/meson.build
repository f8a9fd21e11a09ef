test_groups += {'folder': 'render', 'names': ['lanes', 'paint', 'palette'], 'dependencies': render_dep}
