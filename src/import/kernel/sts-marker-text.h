/* What programs write to trace_marker: the atrace convention, or any other text as a message. */
#pragma once

#include "sts-event.h"
#include "sts-scan.h"

/* Sets @event's payload. Any text is a marker, so it returns TRUE. */
gboolean sts_parse_marker(StsText text, StsStrings *strings, StsEvent *event);
