workout_lib = static_library('sts-workout', 'sts-workout-pictures.c', 'sts-workout-queries.c',
  dependencies: render_dep,
)
workout_dep = declare_dependency(link_with: workout_lib, include_directories: '.', dependencies: render_dep)

fuzz_deps = [test_dep, workout_dep, record_dep, fake_process_dep, dependency('libdw'), dependency('zlib')]
fuzz_dep = declare_dependency(
  link_whole: static_library('sts-fuzz', 'sts-fuzz.c', 'sts-fuzz-captures.c', 'sts-fuzz-probes.c', 'sts-fuzz-runtimes.c',
    'sts-fuzz-generated-code.c', 'sts-fuzz-symbols.c',
    dependencies: fuzz_deps,
  ),
  link_args: ['-Wl,--wrap=sts_source_read_whole', '-Wl,--wrap=sts_source_release'],
  dependencies: fuzz_deps,
)

shapes_dep = declare_dependency(
  link_with: static_library('sts-shapes', 'sts-kernel-shapes.c', 'sts-other-shapes.c', 'sts-shapes.c',
    dependencies: [test_dep, workout_dep]),
  dependencies: [test_dep, workout_dep],
)
executable('bench-shapes', 'bench-shapes.c', dependencies: shapes_dep)

test_groups += {'folder': 'fuzz', 'names': ['cases', 'native-edges'], 'dependencies': fuzz_dep}
test_groups += {
  'folder': 'fuzz',
  'names': ['limits', 'shapes'],
  'dependencies': shapes_dep,
  'runs': stallscope_cli,
}

# Every build compiles the entry points, but only one that ./run has set up can link them.
fuzzer_lib = static_library('sts-fuzzer', 'fuzzer.c', dependencies: fuzz_deps)
if get_option('c_args').contains('-fsanitize=fuzzer-no-link')
  executable('fuzzer', link_whole: fuzzer_lib, link_args: '-fsanitize=fuzzer', dependencies: fuzz_dep)
endif
