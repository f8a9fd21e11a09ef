framelab = executable('framelab',
  import('fs').copyfile('framelab.c.in', 'framelab.c'),
  kwargs: shipped + {'c_args': shipped['c_args'] + ['-w']},
)
subject = executable('subject', 'subject.c', kwargs: shipped)
hitch_subject = executable('hitch-subject', 'hitch-subject.c', kwargs: shipped)
io_subject = executable('io-subject', 'io-subject.c', kwargs: shipped)
wait_subject = executable('wait-subject', 'wait-subject.c', kwargs: shipped)
stuck_subject = executable('stuck-subject', 'stuck-subject.c', kwargs: shipped)
span_subject = executable('span-subject', 'span-subject.c', kwargs: shipped)
span_library = shared_module('span-library', 'span-library.c', kwargs: shipped)
nappers = []
foreach name : ['first_nap', 'other_nap']
  nappers += executable(name, 'napper.c',
    link_args: ['-Wl,--build-id=none', '-Wl,--section-start=far_text=0x800000'],
    kwargs: shipped + {'c_args': shipped['c_args'] + ['-DNAP=' + name]},
  )
endforeach

machine_deps = [
  test_dep, record_dep, markers_dep, json_glib_dep,
  declare_dependency(compile_args: '-DSTS_BUILD_DIR="@0@"'.format(meson.project_build_root())),
]
machine_dep = declare_dependency(
  link_with: static_library('sts-machine', 'machine.c', dependencies: machine_deps),
  dependencies: machine_deps,
)

test_groups += {
  'folder': 'record',
  'names': ['recording', 'record-command', 'recorded', 'recorded-binaries', 'recorded-catches', 'recorded-hangs', 'recorded-io', 'recorded-spans', 'recorded-waits'],
  'dependencies': machine_dep,
  'runs': [stallscope_cli, framelab, subject, hitch_subject, io_subject, span_subject, span_library, stuck_subject, wait_subject] + nappers + (has_recorder ? [record_helper] : []),
}
