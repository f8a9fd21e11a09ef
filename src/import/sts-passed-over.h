/* Counts, by kind, of the sound events that nothing shows. */
#pragma once

#include "sts-id-map.h"
#include "sts-strings.h"

/* Starts zeroed. */
typedef struct {
  StsIdMap rows; /* a kind's name → its place in @kinds */
  GArray *kinds;
} StsPassedOver;

void sts_passed_over_add(StsPassedOver *self, StsStringId kind, guint64 count);

/* Appends one sentence that names the commonest kinds, unless nothing was counted. Nothing may be added after
 * that. */
void sts_passed_over_describe(StsPassedOver *self, const StsStrings *strings, GPtrArray *warnings);

void sts_passed_over_clear(StsPassedOver *self);
