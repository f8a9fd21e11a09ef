present_deps = [model_dep, gio_unix_dep, math_dep, yajl_dep]

present_lib = static_library('sts-present',
  'sts-advice.c',
  'sts-bookmark-labels.c',
  'sts-blind-spots.c',
  'sts-cards.c',
  'sts-csv.c',
  'sts-details-text.c',
  'sts-details.c',
  'sts-json.c',
  'sts-labels.c',
  'sts-result-table.c',
  'sts-sum-label.c',
  'sts-value.c',
  'sts-wait-details.c',
  'sts-wait-labels.c',
  dependencies: present_deps,
)

present_dep = declare_dependency(link_with: present_lib, include_directories: '.', dependencies: present_deps)
