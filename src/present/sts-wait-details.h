/* What Element Details says of waiting. */
#pragma once

#include "sts-cards.h"

/* Adds to the last of @cards what the stall waits on and whether that is idling, then a card for its holders.
 */
void sts_describe_wait(const StsCapture *capture, StsElement stall, GArray *cards);

/* Adds the time in which the run spins, or interrupts have its core. */
void sts_describe_busy_waits(const StsCapture *capture, StsElement run, StsCard *card);
