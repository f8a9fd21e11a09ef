/* Gives a part of a capture the strings, stacks and arguments that it uses, and no others. */
#pragma once

#include "sts-capture.h"

/* @part is not sealed yet, and its names and ids are those of @whole. Afterwards they are its own. */
void sts_adopt(StsCapture *part, const StsCapture *whole);

/* After that: whether @sentence may name something that was left behind. */
gboolean sts_adopt_is_telling(const StsCapture *part, const StsCapture *whole, const char *sentence);
