/* A track event's arguments: its category, debug annotations, source location and log message. */
#pragma once

#include "sts-sequence.h"

/* @category may be none. Adds to @n_too_deep for each value that is left out for its nesting. */
StsArgumentsId sts_annotations_pack(StsCapture *capture, const StsSequence *sequence, const StsMessage *event,
                                    StsStringId category, guint64 *n_too_deep);

/* Takes the next annotation that is a number off @event: older traces give counters' values so. */
gboolean sts_annotations_scan_number(StsCapture *capture, const StsSequence *sequence, StsText *event,
                                     StsStringId *name, double *value);
