/* Stops a load before it fills the memory, where the kernel would kill the process without a word. */
#pragma once

#include "sts-capture.h"
#include "sts-load-options.h"

typedef StsCapture *(*StsLoadFunc)(const StsLoadOptions *options, GCancellable *cancellable, GError **error);

/* Calls @load, and cancels it if it must. The error then gives the sizes, and says how to cut the capture. */
StsCapture *sts_memory_watch_load(StsLoadFunc load, const StsLoadOptions *options, GCancellable *cancellable,
                                  GError **error);
