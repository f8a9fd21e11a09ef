analysis_includes = include_directories(
  'causes',
  'compare',
  'findings',
  'query',
  'tables',
)

analysis_deps = [present_dep]

analysis_lib = static_library('sts-analysis',
  'causes/sts-activity.c',
  'causes/sts-chain.c',
  'causes/sts-core-holders.c',
  'causes/sts-critical-path.c',
  'causes/sts-why.c',
  'compare/sts-compare.c',
  'compare/sts-counterparts.c',
  'findings/sts-findings-table.c',
  'findings/sts-findings.c',
  'query/sts-facets.c',
  'query/sts-fields.c',
  'query/sts-filter.c',
  'query/sts-list.c',
  'query/sts-search.c',
  'query/sts-selection.c',
  'query/sts-thread-time.c',
  'query/sts-wait-fields.c',
  'tables/sts-budget.c',
  'tables/sts-call-tree.c',
  'tables/sts-facet-totals.c',
  'tables/sts-span-stats.c',
  'tables/sts-summary-tables.c',
  'tables/sts-summary.c',
  'tables/sts-thread-summary.c',
  include_directories: analysis_includes,
  dependencies: analysis_deps,
)

analysis_dep = declare_dependency(link_with: analysis_lib, include_directories: analysis_includes, dependencies: analysis_deps)
