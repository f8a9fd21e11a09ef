/* The kernel writes an event to each ftrace instance that asks for it, one straight after the other. This
 * tells the first from its copies. */
#pragma once

#include "sts-event.h"

/* One for each core. Starts zeroed. */
typedef struct {
  StsEvent latest;
  guint64 instances; /* a bit for each that has had it */
} StsInstanceCopies;

/* Takes the core's next event. */
gboolean sts_instance_copies_is_copy(StsInstanceCopies *self, const StsEvent *event, guint instance);
