test_groups += {'folder': 'render', 'names': ['cells', 'lanes', 'paint', 'palette'], 'dependencies': render_dep}
