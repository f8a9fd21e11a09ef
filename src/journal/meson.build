journal_deps = [gio_dep]

journal_lib = static_library('sts-journal',
  'sts-journal-records.c',
  dependencies: journal_deps,
)

journal_dep = declare_dependency(link_with: journal_lib, include_directories: '.', dependencies: journal_deps)
