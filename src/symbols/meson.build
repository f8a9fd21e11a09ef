runtimes_resources = gnome.compile_resources('sts-runtimes-resources', '../../data/rules/runtimes.gresource.xml',
  source_dir: '../../data/rules',
  c_name: 'sts_runtimes',
)

symbols_includes = include_directories('.', 'runtimes')

symbols_deps = [
  model_dep,
  journal_dep,
  json_glib_dep,
  libarchive_dep,
  dependency('gmodule-no-export-2.0'),
  dependency('libdw', version: '>= 0.188'),
  dependency('libelf'),
  zlib_dep,
  cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
]

symbols_lib = static_library('sts-symbols',
  'sts-address-space.c',
  'sts-arm-tables.c',
  'sts-breakpad.c',
  'sts-code-mapping.c',
  'sts-code-object.c',
  'sts-debug-link.c',
  'sts-debuginfod.c',
  'sts-elf-file.c',
  'sts-file-search.c',
  'sts-image.c',
  'sts-kernel-names.c',
  'sts-name-table.c',
  'sts-root.c',
  'sts-source-lines.c',
  'sts-symbols.c',
  'sts-unwind.c',
  'runtimes/sts-cpython-lines.c',
  'runtimes/sts-cpython.c',
  'runtimes/sts-go-module.c',
  'runtimes/sts-go-names.c',
  'runtimes/sts-go-table.c',
  'runtimes/sts-go.c',
  'runtimes/sts-runtime-table.c',
  'runtimes/sts-runtime.c',
  runtimes_resources,
  include_directories: symbols_includes,
  dependencies: symbols_deps,
)

symbols_dep = declare_dependency(link_with: symbols_lib, include_directories: symbols_includes, dependencies: [model_dep, journal_dep])
