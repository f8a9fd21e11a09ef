/* Gives each process its parent, and tells which are wrappers. */
#pragma once

#include "sts-capture.h"
#include "sts-id-map.h"

/* For a sealed capture that has its target. @parent_pids is what its tables tell, by pid, or NULL. Returns
 * whether the target's program may now be more than that one process. */
gboolean sts_processes_link(StsCapture *capture, const StsIdMap *parent_pids);

/* In the table of parents. No process has that id. */
#define STS_CGROUP_AS_PARENT G_MAXINT32

/* Once the processes are linked: adds the one that stands for the recorded cgroup, and returns it. */
guint32 sts_processes_add_cgroup(StsCapture *capture, const StsIdMap *parent_pids, StsStringId path);
