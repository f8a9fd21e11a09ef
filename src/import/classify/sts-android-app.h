#pragma once

#include "sts-capture.h"

/* The app that an Android capture is about: the one that is launched, or else the one that spends most time
 * on frames. STS_NO_PROCESS if it shows neither. */
guint32 sts_find_android_app(const StsCapture *capture);
