# Libraries for the symbols to be looked up in: one source, built and packaged in several ways.
scene = {'sources': files('scene.c'), 'name_prefix': '', 'override_options': ['b_sanitize=none', 'optimization=2']}
scene_args = ['-g', '-fomit-frame-pointer', '-fno-optimize-sibling-calls']
scene_lib = shared_module('scene', kwargs: scene, c_args: scene_args, link_args: '-Wl,--build-id')
rebuilt_lib = shared_module('scene-rebuilt', kwargs: scene, c_args: scene_args + '-DREBUILT', link_args: '-Wl,--build-id')
objcopy = find_program('objcopy')
scene_debug = custom_target(input: scene_lib, output: 'scene.debug',
  command: [objcopy, '--only-keep-debug', '--compress-debug-sections', '@INPUT@', '@OUTPUT@'],
)
scene_stripped = custom_target(input: [scene_lib, scene_debug], output: 'scene-stripped.so',
  command: [objcopy, '--strip-all', '--add-gnu-debuglink', '@INPUT1@', '@INPUT0@', '@OUTPUT@'],
)

scenes = [scene_lib, rebuilt_lib, scene_debug, scene_stripped]

scene_deps = [test_dep, zstd_dep, dependency('gmodule-no-export-2.0'), dependency('libdw')]
scene_dep = declare_dependency(
  link_with: static_library('sts-scene-support', 'scene-support.c',
    c_args: '-DSCENE_DIR="@0@"'.format(meson.current_build_dir()),
    dependencies: scene_deps,
  ),
  include_directories: '.',
  dependencies: scene_deps,
)

test_groups += {
  'folder': 'symbols',
  'names': ['binaries', 'go', 'symbol-names', 'symbol-search'],
  'dependencies': scene_dep,
  'runs': scenes,
}

fake_process_dep = declare_dependency(
  link_with: static_library('sts-fake-process', 'sts-fake-jvm.c', 'sts-fake-process.c', 'sts-fake-v8.c',
    dependencies: [test_dep, dependency('libelf')]),
  include_directories: '.',
)
test_groups += {'folder': 'symbols', 'names': ['generated-code'], 'dependencies': fake_process_dep}
