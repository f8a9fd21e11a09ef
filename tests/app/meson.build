x11_dep = dependency('gtk4-x11', required: false)
if not (x11_dep.found() and find_program('Xvfb', required: false).found() and find_program('xdotool', required: false).found())
  message('The window tests need Xvfb, xdotool and GTK for X11')
  subdir_done()
endif

driver_deps = [test_dep, app_dep, x11_dep, math_dep]
# Every build has it, for clang-tidy to see.
handovers_lib = static_library('sts-handovers', 'sts-handovers.c', dependencies: model_dep)
if get_option('b_sanitize') == 'thread'
  wraps = []
  foreach function : [
    'g_mutex_lock', 'g_mutex_unlock', 'g_once_init_enter', 'g_once_init_leave', 'g_once_impl', 'g_task_new',
    'g_task_run_in_thread', 'g_task_return_boolean', 'g_task_return_pointer', 'g_task_return_error',
    'g_thread_pool_new', 'g_thread_pool_push', 'g_atomic_rc_box_release_full', 'g_object_unref', 'sts_capture_new',
  ]
    wraps += '-Wl,--wrap=' + function
  endforeach
  driver_deps += declare_dependency(link_whole: handovers_lib, link_args: wraps)
endif
driver_dep = declare_dependency(
  link_with: static_library('sts-driver', 'sts-census.c', 'sts-driver.c', 'sts-gate.c', dependencies: driver_deps),
  link_args: '-Wl,--wrap=sts_pass_begin,--wrap=sts_mapping_detach,--wrap=sts_load_async,--wrap=sts_load_finish',
  dependencies: driver_deps,
)

# As the program does, the tests find these beside themselves.
window_files = []
foreach file : app_files
  window_files += custom_target(input: file, output: '@PLAINNAME@', command: ['cp', '@INPUT@', '@OUTPUT@'], build_by_default: true)
endforeach

# GTK and its libraries keep much until exit, so instead of LeakSanitizer each test checks that closing the
# window frees its widgets and its capture.
window_env = {'ASAN_OPTIONS': 'detect_leaks=0', 'G_SLICE': 'always-malloc', 'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1'}

# They are the longest, so they start first.
foreach name : ['files', 'filtering', 'gtk-fixes', 'handing-over', 'keyboard', 'looks', 'opening', 'remembering', 'scale', 'soak', 'tables', 'timeline', 'tour', 'why-panes']
  program = executable('test-' + name, 'test-' + name + '.c', dependencies: driver_dep)
  env = window_env + (name == 'looks' ? {'SCREEN': '3200x2400'} : {})
  test(name, find_program('on-xvfb'), args: program, suite: 'app', protocol: 'tap', env: env, depends: window_files,
    timeout: 900, priority: 1)
endforeach

# These drive the window as its tests do, but are run by hand, through ./dev.
foreach name : ['bench-window', 'take-pictures']
  executable(name, name + '.c', dependencies: driver_dep)
endforeach

atspi_dep = dependency('atspi-2', required: false, include_type: 'system')
if not (atspi_dep.found() and find_program('dbus-run-session', required: false).found())
  message('The test of screen readers needs libatspi and dbus-run-session')
  subdir_done()
endif
read_screen = executable('read-screen', 'read-screen.c', dependencies: [atspi_dep, gio_dep])
program = executable('test-screen-reader', 'test-screen-reader.c', dependencies: driver_dep)
test('screen-reader', find_program('on-xvfb'), args: [files('with-buses'), program], suite: 'app', protocol: 'tap',
  env: window_env, depends: [window_files, read_screen], timeout: 900)
