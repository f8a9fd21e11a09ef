foreach name : ['bench-memory', 'bench-queries', 'bench-views']
  executable(name, name + '.c', dependencies: [import_dep, render_dep])
endforeach
make_trace_json = executable('make-trace-json', 'make-trace-json.c', dependencies: gio_dep)
make_capture = executable('make-capture', 'make-capture.c', dependencies: gio_dep)

# For score-findings.
executable('planted', 'planted.c', kwargs: shipped)

# For compare-stacks.
executable('print-stalls', 'print-stalls.c', dependencies: import_dep)
