/* Spans and tasks that take far longer than their like. */
#pragma once

#include "sts-ledger.h"

typedef struct _StsSlowSpans StsSlowSpans;

typedef gboolean (*StsAccountTest)(const StsLedger *ledger, const StsAccount *account);

/* Before anything is booked, so that @ledger can note which accounts get those spans' time. */
StsSlowSpans *sts_slow_spans_find(StsLedger *ledger);
void sts_slow_spans_free(StsSlowSpans *self);

/* After all else: books the excess that no account has which passes @is_listed. */
void sts_slow_spans_book(StsSlowSpans *self, StsAccountTest is_listed);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsSlowSpans, sts_slow_spans_free)
