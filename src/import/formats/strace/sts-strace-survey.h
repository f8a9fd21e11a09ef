/* What must be known of strace's log before it is read: whether it is one, and whose its first lines are. */
#pragma once

#include "sts-strace-line.h"

gboolean sts_strace_detect(const char *head, gsize length);

/* The id of the thread whose lines have none: the one that strace attached to, or that says its own id, or
 * the first that no other thread made. 0 if there is no telling. */
gint32 sts_strace_find_first_tid(StsText text);
