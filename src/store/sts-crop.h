/* Cuts a range out of a capture, for saving it. */
#pragma once

#include "sts-capture.h"

/* What lies in @range, with whatever crosses its edges shortened. It shares nothing with @whole, and has only
 * the texts and stacks that it uses. */
StsCapture *sts_crop(const StsCapture *whole, StsRange range);

/* A range has rows and no longer events, so each row that an event made counts as one. @part is sealed. */
void sts_crop_count_events(StsCapture *part);
