/* The two parts of a stall's label, as in "inventory · update_armor". */
#pragma once

#include "sts-capture.h"

/* What the stall after run @row waits on; its wait reason where that has no name but an address. */
char *sts_label_awaited_briefly(const StsCapture *capture, const StsRuns *runs, guint32 row);

/* Where it waits, which is never the kernel or the C library. NULL if that is unknown, or says nothing. */
char *sts_label_waiting_place(const StsCapture *capture, const StsRuns *runs, guint32 row);
