/* Stretches of time with about as many switches each, for a query that goes through all cores at once. */
#pragma once

#include "sts-capture.h"

/* An array of StsTime, from the start of @range to its end. A stretch has @n_slices on average, and no more
 * of any one core unless they share an instant. Some can be of no length. */
GArray *sts_cut_time(const StsCapture *capture, StsRange range, gsize n_slices);
