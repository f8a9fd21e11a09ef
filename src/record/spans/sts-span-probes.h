/* Frames, and the functions and USDT probes that are asked for, as spans. This runs as the user: it reads the
 * binaries, gives the helper descriptors and offsets, and turns the hits that come back into span records. */
#pragma once

#include "sts-held-binaries.h"
#include "sts-record-options.h"

typedef struct _StsSpanProbes StsSpanProbes;

/* Fails for a name that is unknown, or that cannot be probed safely. */
StsSpanProbes *sts_span_probes_new(const StsRecordOptions *options, GError **error);
void sts_span_probes_free(StsSpanProbes *self);

/* Orders the probes that are known beforehand. Returns whether there are any, which the caller must then have
 * placed with sts_plan_orders_place(). @orders_fd is used until sts_span_probes_stop(). */
gboolean sts_span_probes_start(StsSpanProbes *self, int orders_fd);
void sts_span_probes_stop(StsSpanProbes *self);

/* Sends the orders for which the helper had no room. Call it after each batch of records. */
void sts_span_probes_catch_up(StsSpanProbes *self);

/* Takes every record of the helper's, and appends to @records the spans and warnings that it brings about. */
void sts_span_probes_watch(StsSpanProbes *self, StsHeldBinaries *held, const StsAnyRecord *record,
                           GByteArray *records);

/* The oldest span of that name that is under way. A frame that may yet prove to be a rest is left out. */
gboolean sts_span_probes_find_open(StsSpanProbes *self, const char *name, gint32 *tid, StsTime *start);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsSpanProbes, sts_span_probes_free)
