/* Reads the recorder's orders from standard input. */
#pragma once

#include "sts-probes.h"

/* Waits for it. */
gboolean sts_orders_read_token(gint64 *token);

/* Obeys those that are waiting. Returns FALSE once the input has closed, or if it makes no sense. */
gboolean sts_orders_obey(StsProbes *probes, gboolean *awaits_survivors);

/* Waits for the answer to STS_RECORD_PAUSE. Returns FALSE if another comes, or none. */
gboolean sts_orders_read_runtimes(StsProbes *probes);
