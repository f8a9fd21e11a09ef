/* The text of a tracepoint's fields, which the kernel, trace-cmd and perf all print much alike. */
#pragma once

#include "sts-marker-text.h"
#include "sts-tracepoint.h"

/* Sets @event's type and fields from the event called @name, which has no subsystem in front. An
 * event that nothing reads becomes STS_EVENT_UNREAD. Returns FALSE if a known event's fields are unreadable.
 * Anything after the fields is ignored: perf prints the address and function there. */
gboolean sts_tracepoint_text_parse(StsText name, StsText fields, StsStrings *strings, StsEvent *event);
