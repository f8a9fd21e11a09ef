/* Spans that carry a serial number, such as "Choreographer#doFrame 191185", are instances of their stem. */
#pragma once

#include "sts-capture.h"

/* For a sealed capture. Names that differ only in a trailing number have a stem, unless they are a few that
 * come again and again ("Pass 1", "Pass 2"), or spans have the stem itself for their name. */
void sts_capture_find_stems(StsCapture *self);

/* @name itself if it has none. */
static inline StsStringId sts_capture_get_stem(const StsCapture *self, StsStringId name) {
  StsStringId stem = self->stems.n_used > 0 ? sts_id_map_get(&self->stems, name) : STS_NO_ID;

  return stem == STS_NO_ID ? name : stem;
}

/* The length of @name without its number; 0 if it does not end in one that stands apart. */
gsize sts_span_measure_stem(const char *name);

/* Whether spans of this name or stem each draw one frame. */
gboolean sts_span_is_frame(const char *name);
