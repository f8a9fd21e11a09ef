/* A target that is older than the recording: a process with its descendants, or the members of a cgroup. */
#pragma once

#include "sts-probes.h"

/* Whether the caller may record it. Of a cgroup, some processes can be left out, which the stream is told. */
gboolean sts_attach_check(StsProbes *probes, const StsProbeSettings *settings, GError **error);

/* The ids of its processes, which from then on are targets. */
GArray *sts_attach_add_targets(StsProbes *probes, const StsProbeSettings *settings);

/* The same, and adds to the stream what they are, and what their threads are doing. */
void sts_attach_survey(StsProbes *probes, const StsProbeSettings *settings);
