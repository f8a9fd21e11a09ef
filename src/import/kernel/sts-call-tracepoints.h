/* Each system call has two events of its own. They have no rows: sts-calls.h knows the calls. */
#pragma once

#include "sts-tracepoint.h"

extern const StsEventClass sts_named_call_class;

/* @name is the call's, and @type tells its entry from its exit. */
StsTracepoint sts_named_call_describe(StsText name, StsEventType type);

/* See sts_tracepoint_next_slot(). */
int sts_named_call_next_slot(const StsTracepoint *self, StsText field, gboolean is_text, int *position);

/* @name is what follows "sys_". */
gboolean sts_named_call_read_printed(StsText name, StsText text, const StsTracedSystem *system,
                                     StsEvent *event);
