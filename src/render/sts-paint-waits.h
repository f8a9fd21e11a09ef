/* Paints a wait-for graph. Threads are round and resources square; guesses are dashed. */
#pragma once

#include "sts-wait-picture.h"

/* @selected can be STS_NO_PART. */
void sts_paint_waits(const StsWaitPicture *picture, guint selected, StsCanvas *canvas);
