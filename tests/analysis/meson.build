schedule_dep = declare_dependency(
  link_with: static_library('sts-schedule', 'sts-schedule.c', dependencies: test_dep),
  include_directories: '.',
  dependencies: test_dep,
)

foreach name : ['filters', 'query-context', 'saved-ranges', 'sums']
  program = executable('test-' + name, 'test-' + name + '.c', dependencies: schedule_dep)
  test(name, program, suite: 'analysis', protocol: 'tap', env: test_env, timeout: 300)
endforeach
