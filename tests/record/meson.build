# What is recorded is built as programs are shipped: optimized, and without frame pointers.
shipped = {
  'c_args': ['-fomit-frame-pointer', '-fno-optimize-sibling-calls'],
  'override_options': ['optimization=2', 'debug=true', 'b_sanitize=none'],
  'dependencies': [dependency('threads'), markers_dep],
}
framelab = executable('framelab',
  import('fs').copyfile('framelab.c.in', 'framelab.c'),
  kwargs: shipped + {'c_args': shipped['c_args'] + ['-w']},
)
subject = executable('subject', 'subject.c', kwargs: shipped)
io_subject = executable('io-subject', 'io-subject.c', kwargs: shipped)
nappers = []
foreach name : ['first_nap', 'other_nap']
  nappers += executable(name, 'napper.c',
    link_args: ['-Wl,--build-id=none', '-Wl,--section-start=far_text=0x800000'],
    kwargs: shipped + {'c_args': shipped['c_args'] + ['-DNAP=' + name]},
  )
endforeach

record_tests = {
  'native': ['test-native.c'],
  'journal': ['test-journal.c'],
  'recording': ['test-recording.c'],
  'record-command': ['test-record-command.c', 'machine.c'],
  'recorded': ['test-recorded.c', 'machine.c'],
  'recorded-io': ['test-recorded-io.c', 'machine.c'],
  'recorded-binaries': ['test-recorded-binaries.c', 'machine.c'],
}

foreach name, sources : record_tests
  program = executable('test-' + name, sources,
    c_args: '-DSTS_BUILD_DIR="@0@"'.format(meson.project_build_root()),
    dependencies: [test_dep, record_dep, markers_dep, json_glib_dep, dependency('zlib')],
  )
  test(name, program,
    suite: 'record',
    protocol: 'tap',
    env: test_env,
    timeout: 300,
    depends: [stallscope_cli, framelab, subject, io_subject] + nappers + (has_recorder ? [record_helper] : []),
  )
endforeach

program = executable('test-binaries', 'test-binaries.c', link_with: perf_test_lib, dependencies: test_dep)
test('binaries', program, suite: 'record', protocol: 'tap', env: test_env, depends: scene_lib, timeout: 300)
