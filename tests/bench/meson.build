executable('bench', 'bench.c', dependencies: [import_dep, render_dep])
