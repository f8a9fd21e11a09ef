/* A thread's edges within a stall or a run, added up by whom it waited for. */
#pragma once

#include "sts-waits.h"

typedef struct {
  StsThreadId holder; /* can be STS_INTERRUPT */
  StsResourceId resource;
  StsTime time;
  StsRange longest;     /* its longest piece */
  gboolean is_inferred; /* for any of that time */
} StsHold;

/* StsHold, the longest first. */
GArray *sts_thread_list_holds(const StsThread *thread, StsRange range);

/* The longest of the stall after run @row; its holder is STS_NO_THREAD if there is none. */
StsHold sts_thread_find_main_hold(const StsThread *thread, guint32 row);

/* Whether it is a guess whom that stall waits for. A lock's holders must be known for all of the wait. */
gboolean sts_thread_wait_is_inferred(const StsCapture *capture, const StsThread *thread, guint32 row);
