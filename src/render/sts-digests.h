/* What a lane needs that takes a pass over its events to make. One set of lanes hands them to the next. */
#pragma once

#include "sts-lane-id.h"
#include "sts-query-context.h"

typedef struct _StsDigests StsDigests;

/* Starts with the summaries of idling that @earlier has, which can be NULL. */
StsDigests *sts_digests_new(const StsDigests *earlier);
void sts_digests_free(StsDigests *self);

/* A thread's StsIdleBlocks, a flame chart's StsFlameChart and a resource's StsResourceHistory. */
gboolean sts_lane_needs_digest(const StsCapture *capture, StsLaneId id);

/* Takes it over from @earlier, if that has it; else NULL. It lives as long as @self. */
gconstpointer sts_digests_inherit(StsDigests *self, const StsDigests *earlier, StsLaneId id);
gconstpointer sts_digests_make(StsDigests *self, const StsCapture *capture, StsLaneId id,
                               StsQueryContext *context);
