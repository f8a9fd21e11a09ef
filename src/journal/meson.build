journal_deps = [base_dep]

journal_lib = static_library('sts-journal',
  'sts-journal-records.c',
  'sts-runtime-facts.c',
  dependencies: journal_deps,
)

journal_dep = declare_dependency(link_with: journal_lib, include_directories: '.', dependencies: journal_deps)
