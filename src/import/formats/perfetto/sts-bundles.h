/* Merges ftrace bundles and stack samples into time order.
 *
 * Each core's buffer is drained every so often, so neighbours in the file can lie seconds apart. Bundles are
 * therefore only listed at first, and each is decoded when the merge reaches its first event. */
#pragma once

#include "sts-bundle-events.h"
#include "sts-clocks.h"
#include "sts-source.h"

typedef struct _StsBundles StsBundles;

StsBundles *sts_bundles_new(StsImporter *importer, StsClocks *clocks, StsBundleEvents *decoder);
void sts_bundles_free(StsBundles *self);

/* For each packet, before its bundle is added: the generation of its sequence's state, and its InternedData,
 * which can name the kernel's functions. */
void sts_bundles_set_symbols(StsBundles *self, guint32 generation, StsText interned_data);

/* The clocks must be resolved. @bytes are copied unless they are lasting. */
void sts_bundles_add(StsBundles *self, StsText bytes, gboolean is_lasting);

/* Packets were lost here that may have held any core's bundle. */
void sts_bundles_add_gap(StsBundles *self);

/* A sample whose type is that of a switch or a wake-up gives its stack to that event. */
void sts_bundles_add_sample(StsBundles *self, const StsEvent *sample);

/* Takes StsEvents from another source than ftrace, in time order and on the trace's clock. */
void sts_bundles_add_events(StsBundles *self, GArray *events);

/* Pushes all events. Progress runs from @progress_from to 1. FALSE if the load was cancelled. */
gboolean sts_bundles_merge(StsBundles *self, StsSource *source, double progress_from, GError **error);

/* How many events were skipped for a time that cannot be put on the trace's clock. */
guint64 sts_bundles_count_untimed(const StsBundles *self);
