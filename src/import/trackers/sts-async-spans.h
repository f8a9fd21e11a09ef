/* Pairs the begins and ends of spans that are matched by id, whatever their order in the file. */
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
} StsAsyncSpans;

void sts_async_spans_init(StsAsyncSpans *self);

/* The caller has added the span, as an open one, in @row of @track. */
void sts_async_spans_begin(StsAsyncSpans *self, const StsTraceEvent *event, const StsTrack *track,
                           guint32 row);
void sts_async_spans_end(StsAsyncSpans *self, const StsTraceEvent *event);

/* Ends the spans and empties the table. Returns how many ends had no begin. */
guint64 sts_async_spans_pair(StsAsyncSpans *self, StsCapture *capture);
