/* Holds the begins and ends of spans that are matched by id, until they can be paired in time order. */
#pragma once

#include "sts-trace-event.h"

typedef struct {
  StsTable table;
  StsTime *time;
  guint64 *number;
  guint32 *scope;
  guint32 *track;            /* of a begin's item; STS_NO_ROW for an end */
  guint32 *row_or_name;      /* a begin's row; the name that an end gives, if any */
  StsArgumentsId *arguments; /* sparse: an end's */
  guint32 *process;          /* sparse: 1 more than the StsGivenId, if the id is plain */

  guint32 first_process;
  gboolean has_several_processes; /* among the edges with plain ids */
} StsAsyncSpans;

void sts_async_spans_init(StsAsyncSpans *self);

/* The caller has added the span, as an open one, in @row of @track. */
void sts_async_spans_begin(StsAsyncSpans *self, const StsTraceEvent *event, const StsTrack *track,
                           guint32 row);
void sts_async_spans_end(StsAsyncSpans *self, const StsTraceEvent *event);

/* Ends the spans and empties the table. Returns how many ends had no begin. */
guint64 sts_async_spans_pair(StsAsyncSpans *self, StsCapture *capture);
