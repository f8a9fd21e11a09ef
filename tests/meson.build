test_support_lib = static_library('sts-test-support',
  'support/perf-writer.c',
  'support/sts-schedule.c',
  'support/sts-story.c',
  'support/sts-test.c',
  c_args: '-DSTS_SOURCE_DIR="@0@"'.format(meson.project_source_root()),
  dependencies: [import_dep, analysis_dep, zstd_dep],
)

test_dep = declare_dependency(
  link_with: test_support_lib,
  include_directories: 'support',
  compile_args: '-DSTS_CLI="@0@"'.format(stallscope_cli.full_path()),
  dependencies: [import_dep, analysis_dep],
)

test_env = environment({
  'G_DEBUG': 'fatal-warnings,gc-friendly',
  'G_SLICE': 'always-malloc',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'support/leaks.supp',
})

# What is recorded is built as programs are shipped: optimized, and without frame pointers.
shipped = {
  'c_args': ['-fomit-frame-pointer', '-fno-optimize-sibling-calls'],
  'override_options': ['optimization=2', 'debug=true', 'b_sanitize=none'],
  'dependencies': [dependency('threads'), markers_dep],
}

# Each folder adds groups of programs here. A group has a 'folder' and the 'names' of its test-NAME.c files,
# and may have 'dependencies' to build with, programs that it 'runs', and a 'runner' to start them.
test_groups = []
foreach folder : [
  'bench', 'base', 'model', 'symbols', 'store', 'journal', 'import', 'present', 'analysis', 'render', 'record',
  'cli', 'app', 'fuzz', 'install',
]
  subdir(folder)
endforeach

foreach group : test_groups
  foreach name : group['names']
    program = executable('test-' + name, group['folder'] / 'test-' + name + '.c',
      dependencies: [test_dep, group.get('dependencies', [])],
    )
    test(name, group.get('runner', program),
      args: 'runner' in group ? [program] : [],
      suite: group['folder'].split('/')[0],
      protocol: 'tap',
      env: test_env,
      depends: group.get('runs', []),
      timeout: 600,
    )
  endforeach
endforeach
