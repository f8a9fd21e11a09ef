/* Opens a capture: the one entry point of the import layer. */
#pragma once

#include "sts-capture.h"
#include "sts-load-error.h"
#include "sts-load-options.h"

/* Blocks. */
StsCapture *sts_load(const StsLoadOptions *options, GCancellable *cancellable, GError **error);

/* Loads on a thread of its own. Progress and a preview come in the caller's main
 * context, and never once
 * @cancellable is cancelled. The options are copied. */
void sts_load_async(const StsLoadOptions *options, GCancellable *cancellable, GAsyncReadyCallback callback,
                    gpointer data);
StsCapture *sts_load_finish(GAsyncResult *result, GError **error);
