/* How much each of the program's threads has to show, and so which come first and which fold away. */
#pragma once

#include "sts-capture.h"

/* A tier is a step down from the busiest thread's weight. */
enum { STS_TIER_FIRST, STS_TIER_LAST_BUSY = 62, STS_TIER_IDLE };

/* A new array with a tier for each thread; that of one outside the program is STS_TIER_FIRST. Without
 * @in_program, all are ranked. It reads a bounded number of rows. */
guint8 *sts_rank_threads(const StsCapture *capture, const guint8 *in_program, guint32 main_process);

/* Whether the thread's lanes have nothing to draw. Windows lists such threads too. */
gboolean sts_thread_is_blank(const StsCapture *capture, const StsThread *thread);
