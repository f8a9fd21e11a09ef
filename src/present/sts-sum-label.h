/* Times that add up several threads, and so can be longer than the range that they lie in. */
#pragma once

#include "sts-time.h"

/* "212 ms", or "Σ 212 ms" for more than one thread. The caller frees it. */
char *sts_label_sum(StsTime time, guint n_threads);

/* What that sign means. */
const char *sts_explain_sum(void);
