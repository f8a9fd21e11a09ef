/* Gives each process its parent, and tells which are wrappers. */
#pragma once

#include "sts-capture.h"
#include "sts-id-map.h"

/* For a sealed capture that has its target. @parent_pids is what its tables tell, by pid, or NULL. Returns
 * whether the target's program may now be more than that one process. */
gboolean sts_processes_link(StsCapture *capture, const StsIdMap *parent_pids);
