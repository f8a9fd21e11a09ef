/* Reads Perfetto's TrackEvent, in its present form and in the one that wraps Chrome's phases. */
#pragma once

#include "sts-clocks.h"
#include "sts-sequence.h"
#include "sts-track-descriptors.h"

typedef struct {
  StsImporter *importer;
  StsCapture *capture;
  StsSliceTracker *slices;
  StsDamage *damage;
  StsClocks *clocks;
  const StsTaskIds *ids;
  guint64 n_deep_arguments;

  /* Of the file that is being read. */
  StsTrackDescriptors *tracks;
  guint32 file;
  StsStringId file_name; /* STS_NO_STRING unless there are several */
  StsIdMap first_files;  /* a thread → the first file with its spans */
} StsTrackEvents;

/* @time is the packet's, or STS_NO_TIME. Returns FALSE if the event has no time of its own either. */
gboolean sts_track_events_add(StsTrackEvents *self, StsSequence *sequence, StsText bytes, StsTime time);
