/* One line of "perf script", or of simpleperf's report_sample.py, taken apart. It knows nothing of other
 * lines. */
#pragma once

#include "sts-event.h"
#include "sts-scan.h"

/* "name pid/tid [core] mode date seconds: ", of which only the seconds and either an id or the core are
 * always there. A lone id is taken for the thread's. */
typedef struct {
  StsText name, rest;
  gint32 tid, pid, core;
  StsTime time;
  gboolean is_simpleperf;
} StsPerfHead;

gboolean sts_perf_line_read_head(StsText line, StsPerfHead *head);

/* Whether any word is a head's "seconds:". */
gboolean sts_perf_line_has_time(StsText line);

typedef enum {
  STS_PERF_LINE_NAMELESS,   /* printed without the event's name */
  STS_PERF_LINE_CLOCK,      /* a sample that stands for time on a core */
  STS_PERF_LINE_SWITCH_OUT, /* its stack is that of the switch that follows */
  STS_PERF_LINE_OCCURRENCE, /* a page fault, say */
  STS_PERF_LINE_TRACEPOINT,
} StsPerfLineRole;

/* Takes "period event: " off @text, of which the period is optional. @name has no subsystem or modifiers. */
StsPerfLineRole sts_perf_line_read_event(StsText *text, StsText *name);

/* The sampled "address function (module)", among the other fields that can follow a sample's name. */
StsText sts_perf_line_find_frame(StsText fields);
