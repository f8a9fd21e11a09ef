/* The text of a tracepoint's fields, which the kernel, trace-cmd and perf all print much alike. */
#pragma once

#include "../kernel/sts-tracepoint.h"
#include "sts-scan.h"

/* Sets @event's type and fields from the event called @name, which has no subsystem in front. An
 * event of no interest stays STS_EVENT_OTHER. Returns FALSE if a known event's fields are unreadable.
 * Anything after the fields is ignored: perf prints the address and function there. */
gboolean sts_tracepoint_text_parse(StsText name, StsText fields, StsStrings *strings, StsEvent *event);

/* One family of events each. @event's type is already set. */
typedef gboolean StsFieldsParser(StsText fields, StsStrings *strings, StsEvent *event);

StsFieldsParser sts_parse_switch, sts_parse_wake, sts_parse_fork, sts_parse_new_task, sts_parse_rename,
    sts_parse_exec;
StsFieldsParser sts_parse_block_request, sts_parse_path;
StsFieldsParser sts_parse_drm_job, sts_parse_driver_job;
StsFieldsParser sts_parse_print;

/* @name is what follows "sys_". */
gboolean sts_parse_call(StsText name, StsText fields, StsStrings *strings, StsEvent *event);

/* Any other event that has a meaning. */
gboolean sts_parse_keyed(const StsTracepoint *tracepoint, StsText fields, StsStrings *strings,
                         StsEvent *event);

/* The text that a program wrote to trace_marker. */
StsFieldsParser sts_parse_marker;
