/* Holds the workspace's timeline, which is its child at first. While a capture is compared with, it shows
 * that one's timeline too, with Before above After.
 *
 * Signals: "paired", when comparing has begun or ended, and "changed", whenever the pairing has. */
#pragma once

#include "sts-pairing.h"
#include "sts-timeline.h"

#define STS_TYPE_TIMELINE_PAIR (sts_timeline_pair_get_type())
G_DECLARE_FINAL_TYPE(StsTimelinePair, sts_timeline_pair, STS, TIMELINE_PAIR, StsPane)

/* @symbol_dirs, which can be NULL, are searched before those in the settings. */
void sts_timeline_pair_set_symbol_dirs(StsTimelinePair *self, const char *const *symbol_dirs);

/* Loads the capture to compare with. One that is there already stays until then. */
void sts_timeline_pair_open(StsTimelinePair *self, const char *path);

/* The same, for one that the user chooses. */
void sts_timeline_pair_choose(StsTimelinePair *self);

/* NULL while nothing is compared. */
StsPairing *sts_timeline_pair_get_pairing(StsTimelinePair *self);
StsTimeline *sts_timeline_pair_get_other(StsTimelinePair *self);
