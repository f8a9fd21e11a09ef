is_x86 = host_machine.cpu_family() == 'x86_64'
recorder = get_option('recorder').require(is_x86 or host_machine.cpu_family() == 'aarch64',
  error_message: 'The recorder knows only the registers and system calls of x86-64 and arm64',
)
libbpf_dep = dependency('libbpf', version: '>= 1.1', required: recorder)
clang = find_program('clang', native: true, required: recorder)
bpftool = find_program('bpftool', dirs: ['/usr/sbin', '/sbin'], native: true, required: recorder)
zydis_dep = cc.find_library('Zydis', has_headers: 'Zydis/Disassembler.h', required: is_x86 ? recorder : false)
has_recorder = libbpf_dep.found() and (zydis_dep.found() or not is_x86) and clang.found() and bpftool.found()
libexec_dir = get_option('prefix') / get_option('libexecdir')

record_includes = include_directories('.', 'bpf', 'catch', 'live', 'spans')

# Without the helper this is still built, and says what is missing.
record_lib = static_library('sts-record',
  'sts-cgroup.c',
  'sts-finish.c',
  'sts-held-binaries.c',
  'sts-intake.c',
  'sts-journal-file.c',
  'sts-launch.c',
  'sts-mapped-files.c',
  'sts-past-code.c',
  'sts-past-states.c',
  'sts-past.c',
  'sts-process-roots.c',
  'sts-record-options.c',
  'sts-recording-run.c',
  'sts-recording.c',
  'sts-runtime-watch.c',
  'catch/sts-catcher.c',
  'catch/sts-copy-saver.c',
  'catch/sts-live-loop.c',
  'catch/sts-live-spans.c',
  'catch/sts-live-stacks.c',
  'catch/sts-live-threads.c',
  'catch/sts-live-wait.c',
  'catch/sts-triggers.c',
  'catch/sts-watch.c',
  'live/sts-list-watch.c',
  'live/sts-live-output.c',
  'live/sts-runtime-switches.c',
  'live/sts-table-watch.c',
  'spans/sts-frames.c',
  'spans/sts-function-names.c',
  'spans/sts-function-sites.c',
  'spans/sts-instruction-arm64.c',
  'spans/sts-instruction-x86.c',
  'spans/sts-plan-orders.c',
  'spans/sts-plan.c',
  'spans/sts-planning.c',
  'spans/sts-probed-binary.c',
  'spans/sts-probed-calls.c',
  'spans/sts-program-files.c',
  'spans/sts-span-offers.c',
  'spans/sts-span-probes.c',
  'spans/sts-usdt.c',
  include_directories: record_includes,
  c_args: [
    '-DSTS_HAS_RECORDER=@0@'.format(has_recorder.to_int()),
    '-DSTS_HAS_ZYDIS=@0@'.format(zydis_dep.found().to_int()),
    '-DSTS_LIBEXEC_DIR="@0@"'.format(libexec_dir),
    '-DSTS_BIN_DIR="@0@"'.format(get_option('prefix') / get_option('bindir')),
  ],
  dependencies: [import_dep, markers_dep, gio_unix_dep, dependency('libelf'), zstd_dep, zydis_dep],
)

record_dep = declare_dependency(link_with: record_lib, include_directories: record_includes, dependencies: import_dep)

if not has_recorder
  subdir_done()
endif

# Debian keeps the kernel's <asm/…> headers in a folder that clang does not search for BPF.
multiarch = run_command(cc.cmd_array(), '-print-multiarch', check: false).stdout().strip()

bpf_object = custom_target('sts-recorder.bpf.o',
  input: 'bpf/sts-recorder.bpf.c',
  output: 'sts-recorder.bpf.o',
  depfile: 'sts-recorder.bpf.d',
  command: [
    clang, '--target=bpf', '-mcpu=v3', '-g', '-O2', '-Wall', get_option('werror') ? ['-Werror'] : [],
    '-D__TARGET_ARCH_' + (is_x86 ? 'x86' : 'arm64'),
    '-idirafter', libbpf_dep.get_variable('includedir'), '-idirafter', meson.get_external_property('sys_root', '') + '/usr/include' / multiarch,
    '-I', meson.project_source_root() / 'src/journal',
    '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
  ],
)

bpf_skeleton = custom_target('sts-recorder.skel.h',
  input: bpf_object,
  output: 'sts-recorder.skel.h',
  command: [bpftool, 'gen', 'skeleton', '@INPUT@', 'name', 'sts_recorder'],
  capture: true,
)

record_helper = executable('stallscope-record-helper',
  'helper/main.c',
  'helper/sts-attach.c',
  'helper/sts-found-threads.c',
  'helper/sts-orders.c',
  'helper/sts-probes.c',
  'helper/sts-rings.c',
  'helper/sts-stream.c',
  'helper/sts-survey.c',
  'helper/sts-survivors.c',
  'helper/sts-uprobe-links.c',
  'helper/sts-uprobes.c',
  bpf_skeleton,
  include_directories: ['bpf', '../journal', '../symbols'],
  dependencies: [dependency('glib-2.0'), libbpf_dep, markers_dep],
  install: true,
  install_dir: libexec_dir,
)

configure_file(
  input: '../../data/polkit' / app_id + '.policy.in',
  output: app_id + '.policy',
  configuration: {'HELPER': libexec_dir / 'stallscope-record-helper'},
  install_dir: get_option('datadir') / 'polkit-1/actions',
)
