test_groups += {'folder': 'render', 'names': ['cells', 'lanes', 'paint', 'palette', 'preview'], 'dependencies': render_dep}
