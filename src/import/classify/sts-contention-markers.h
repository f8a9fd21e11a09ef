/* The spans in which Android's runtime waits for a lock. */
#pragma once

#include <glib.h>

typedef struct {
  char *lock;       /* "monitor in MessageQueue.next", "thread list lock" */
  gint32 owner;     /* its tid, or 0 */
  char *owner_name; /* only if @owner is from a monitor's marker, where it can be the runtime's own number */
} StsContention;

gboolean sts_marker_is_contention(const char *name);

/* For such a marker. Those round one wait add up, if they are read from the innermost outwards. */
void sts_contention_read(StsContention *self, const char *name);

void sts_contention_clear(StsContention *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsContention, sts_contention_clear)
