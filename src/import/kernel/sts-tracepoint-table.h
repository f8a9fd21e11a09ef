/* Finds a kernel event in the table's parts. */
#pragma once

#include "sts-tracepoint.h"

/* The row of @name, which has no subsystem in front, or NULL. */
const StsTracepoint *sts_tracepoint_find(StsText name);

/* The same, but it makes up a row for a system call's own event, and one of type STS_EVENT_UNREAD for any
 * other that has none. Those have no name. */
StsTracepoint sts_tracepoint_describe(StsText name);

/* As sts_tracepoint_find_slot(), for a reader that meets all fields in the kernel's order, by which a system
 * call's go. @position starts at 0. */
int sts_tracepoint_next_slot(const StsTracepoint *self, StsText field, gboolean is_text, int *position);
