/* A target that is older than the recording: a process with its descendants, or the members of a cgroup. */
#pragma once

#include "sts-probes.h"

/* The ids of its processes, which from then on are targets. */
GArray *sts_attach_add_targets(StsProbes *probes, const StsProbeSettings *settings);

/* The same, and adds to the stream what they are, and what their threads are doing. */
void sts_attach_survey(StsProbes *probes, const StsProbeSettings *settings);
