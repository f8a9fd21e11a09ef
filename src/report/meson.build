report_resources = gnome.compile_resources('sts-report-resources', 'report.gresource.xml', c_name: 'sts_report')

report_lib = static_library('sts-report',
  'sts-page.c',
  'sts-report-figure.c',
  'sts-report-findings.c',
  'sts-report-instances.c',
  'sts-report-threads.c',
  'sts-report.c',
  report_resources,
  dependencies: render_dep,
)

report_dep = declare_dependency(link_with: report_lib, include_directories: '.', dependencies: render_dep)
