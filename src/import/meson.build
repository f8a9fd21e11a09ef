rules_resources = gnome.compile_resources('sts-rules-resources', '../../data/rules/rules.gresource.xml',
  source_dir: '../../data/rules',
  c_name: 'sts_rules',
)

import_sources = files(
  'sts-archive.c',
  'sts-calls.c',
  'sts-classify-stalls.c',
  'sts-classify-threads.c',
  'sts-damage.c',
  'sts-format.c',
  'sts-importer.c',
  'sts-input.c',
  'sts-instance-copies.c',
  'sts-job-strings.c',
  'sts-loader.c',
  'sts-memory-watch.c',
  'sts-passed-over.c',
  'sts-processes.c',
  'sts-readiers.c',
  'sts-rules.c',
  'sts-sorter.c',
  'sts-source-blocks.c',
  'sts-source.c',
  'sts-spool.c',
  'sts-stack-cache.c',
  'sts-task-state.c',
  'sts-verdicts.c',
  'trackers/sts-async-spans.c',
  'trackers/sts-descriptors.c',
  'trackers/sts-disk-tracker.c',
  'trackers/sts-file-tracker.c',
  'trackers/sts-flow-points.c',
  'trackers/sts-gpu-tracker.c',
  'trackers/sts-key-map.c',
  'trackers/sts-marker-tracker.c',
  'trackers/sts-sched-tracker.c',
  'trackers/sts-slice-tracker.c',
  'trackers/sts-span-pairer.c',
  'trackers/sts-thread-tracker.c',
  'trackers/sts-trace-event.c',
)

import_deps = [model_dep, symbols_dep, gio_unix_dep, json_glib_dep, libarchive_dep, math_dep]

# Each adds to import_sources and import_deps.
subdir('etl')
subdir('json')
subdir('kernel')
subdir('native')
subdir('perf')
subdir('perfetto')
subdir('text')
subdir('tracedat')

import_lib = static_library('sts-import', import_sources, rules_resources, dependencies: import_deps)

import_dep = declare_dependency(link_with: import_lib, include_directories: '.', dependencies: [model_dep, symbols_dep])
