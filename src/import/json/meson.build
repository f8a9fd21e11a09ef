import_sources += files(
  'sts-json-arguments.c',
  'sts-json-event.c',
  'sts-json-number.c',
  'sts-json-reader.c',
  # Perfetto's track events use these too.
  '../trackers/sts-async-spans.c',
  '../trackers/sts-flow-points.c',
  '../trackers/sts-slice-tracker.c',
  '../trackers/sts-trace-event.c',
)

import_deps += yajl_dep
