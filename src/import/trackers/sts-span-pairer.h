/* Pairs the begins and ends of spans, which it gets in time order, for every format. */
#pragma once

#include "sts-tracker.h"

/* Spans that nest within one lane. Starts zeroed. */
typedef struct {
  guint32 open;    /* the innermost */
  guint32 guessed; /* those whose ends were guessed last, which an end with their name can still correct */
} StsSpanStack;

typedef struct {
  StsTime time;
  StsTime thread_time; /* negative if unknown */
  StsStringId name;    /* of the span that it ends, or none for the innermost */
  StsArgumentsId arguments;
} StsSpanEnd;

typedef struct _StsSpanPairer StsSpanPairer;

StsSpanPairer *sts_span_pairer_new(StsCapture *capture);
void sts_span_pairer_free(StsSpanPairer *self);

/* The caller has added the span in @row as an open one. Its thread time, if any, is the clock's reading. */
void sts_span_pairer_begin(StsSpanPairer *self, StsSpanStack *stack, StsItems *items, guint32 row);

/* Spans within the one that @end names stay open, and reach as far as it does. An unknown name ends the
 * innermost span. Returns FALSE if this, or an earlier end, proves to have no begin. */
gboolean sts_span_pairer_end(StsSpanPairer *self, StsSpanStack *stack, const StsSpanEnd *end);

/* Empties @stack. Its spans stay open, and reach to @time. */
void sts_span_pairer_abandon(StsSpanPairer *self, StsSpanStack *stack, StsTime time);

/* The same for the spans that share an id. Unless they are said to nest, they may overlap, and an end leaves
 * alone all that have another name. */
void sts_span_pairer_begin_async(StsSpanPairer *self, StsKey id, StsItems *items, guint32 row);
gboolean sts_span_pairer_end_async(StsSpanPairer *self, StsKey id, gboolean nests, const StsSpanEnd *end);

/* For an id that names one span at a time. If another still has it, its end was lost, and it stays open. */
void sts_span_pairer_begin_sole(StsSpanPairer *self, StsKey id, StsItems *items, guint32 row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsSpanPairer, sts_span_pairer_free)
