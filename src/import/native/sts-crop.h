/* Cuts a range out of a capture, for saving it. */
#pragma once

#include "sts-capture.h"

/* What lies in @range, with whatever crosses its edges shortened. The result is only for the writer:
 * its names and ids refer to the strings, stacks and arguments of @whole. */
StsCapture *sts_crop(const StsCapture *whole, StsRange range);
