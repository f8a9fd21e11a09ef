import_sources += files(
  'sts-fuchsia-events.c',
  'sts-json-arguments.c',
  'sts-json-escapes.c',
  'sts-json-event.c',
  'sts-json-frames.c',
  'sts-json-head.c',
  'sts-json-members.c',
  'sts-json-mender.c',
  'sts-json-number.c',
  'sts-json-reader.c',
  'sts-json-samples.c',
  'sts-json-tokens.c',
)

import_deps += yajl_dep
