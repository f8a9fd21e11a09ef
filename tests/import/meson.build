etl_writer_dep = declare_dependency(
  link_with: static_library('sts-etl-writer', 'etl/sts-etl-events.c', 'etl/sts-etl-writer.c', 'etl/sts-xpress-packer.c',
    dependencies: [test_dep, libarchive_dep]),
  dependencies: [test_dep, libarchive_dep],
)
dat_writer_dep = declare_dependency(
  link_with: static_library('sts-dat-writer', 'kernel/sts-dat-writer.c', dependencies: [test_dep, zstd_dep]),
  dependencies: [test_dep, zstd_dep],
)

test_groups += {
  'folder': 'import',
  'names': ['archives', 'classify', 'damage', 'line-heads', 'span-pairing', 'text'],
  'dependencies': libarchive_dep,
}
test_groups += {
  'folder': 'import/etl',
  'names': ['etl-code', 'etl-containers', 'etl-damage', 'etl-gpu', 'etl-kernel', 'etl-markers'],
  'dependencies': etl_writer_dep,
}
test_groups += {'folder': 'import/json', 'names': ['json', 'json-damage', 'json-mending', 'json-samples']}
test_groups += {
  'folder': 'import/kernel',
  'names': ['driver-events', 'file-calls', 'strace', 'systrace', 'trace-dat', 'tracepoints'],
  'dependencies': dat_writer_dep,
}
test_groups += {
  'folder': 'import/perf',
  'names': ['perf-damage', 'perf-recordings', 'perf-records'],
  'dependencies': scene_dep,
  'runs': scenes,
}
test_groups += {
  'folder': 'import/perfetto',
  'names': ['perfetto-kernel', 'perfetto-tasks', 'perfetto-tracepoints', 'perfetto-tracks'],
}
