/* Reads the stack samples of linux.perf and of Chrome's own profiler. */
#pragma once

#include "sts-bundles.h"
#include "sts-sequence.h"
#include "sts-task-ids.h"

typedef struct {
  StsImporter *importer;
  StsClocks *clocks;
  StsTaskIds *ids;
  StsBundles *bundles;
  guint64 n_untimed, n_scheduler_stacks;
} StsPerfettoSamples;

/* A PerfSample. @time is the packet's, or STS_NO_TIME. */
void sts_samples_add(StsPerfettoSamples *self, const StsSequence *sequence, const StsMessage *message,
                     StsTime time);

/* A StreamingProfilePacket, whose samples are of the sequence's thread. */
void sts_samples_add_profile(StsPerfettoSamples *self, StsSequence *sequence, const StsMessage *profile);
