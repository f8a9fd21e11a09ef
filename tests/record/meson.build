framelab = executable('framelab',
  import('fs').copyfile('framelab.c.in', 'framelab.c'),
  kwargs: shipped + {'c_args': shipped['c_args'] + ['-w']},
)
executable('game', '../../data/demo/game.c', kwargs: shipped)
subject = executable('subject', 'subject.c', kwargs: shipped)
hitch_subject = executable('hitch-subject', 'hitch-subject.c', kwargs: shipped)
jit_subject = executable('jit-subject', 'jit-subject.c', kwargs: shipped)
io_subject = executable('io-subject', 'io-subject.c', kwargs: shipped)
wait_subject = executable('wait-subject', 'wait-subject.c', kwargs: shipped)
stuck_subject = executable('stuck-subject', 'stuck-subject.c', kwargs: shipped)
# Parts of the first are written in assembly.
span_subjects = not has_recorder ? [] : [
  executable('span-subject', 'span-subject.c', kwargs: shipped),
  shared_module('span-library', 'span-library.c', kwargs: shipped),
]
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

test_groups += {'folder': 'record', 'names': ['hit-pairing', 'plan-orders'], 'dependencies': machine_dep}
test_groups += {
  'folder': 'record',
  'runner': find_program('try-again'),
  'names': ['recording', 'record-command', 'recorded', 'recorded-binaries', 'recorded-catches', 'recorded-containers', 'recorded-hangs', 'recorded-io', 'recorded-runtimes', 'recorded-spans', 'recorded-waits'],
  'dependencies': machine_dep,
  'runs': [stallscope_cli, framelab, subject, hitch_subject, io_subject, jit_subject, stuck_subject, wait_subject] + nappers + span_subjects + (has_recorder ? [record_helper] : []),
}
