/* The tracks that track events name: threads, processes, counters, and a program's own. */
#pragma once

#include "sts-task-ids.h"

typedef enum {
  STS_SCOPE_GLOBAL,
  STS_SCOPE_PROCESS,
  STS_SCOPE_THREAD,
} StsTrackScope;

typedef enum { STS_COUNTS_OTHER, STS_COUNTS_THREAD_TIME, STS_COUNTS_INSTRUCTIONS } StsCounterKind;

typedef struct {
  guint64 uuid, parent;
  StsStringId name;
  gboolean is_thread; /* the thread's own track, not one beneath it */

  /* Its own, or else those of the nearest track above it that has them. */
  StsTrackScope scope;
  StsActor owner;

  gboolean is_counter, is_incremental;
  StsCounterKind counts;
  gint64 unit;
  double total;       /* of an incremental counter */
  guint32 generation; /* of the sequence that the total belongs to */
} StsTrackDescriptor;

typedef struct _StsTrackDescriptors StsTrackDescriptors;

StsTrackDescriptors *sts_track_descriptors_new(StsImporter *importer, const StsTaskIds *ids);
void sts_track_descriptors_free(StsTrackDescriptors *self);

/* First all descriptors are added, since one can follow its events or its children, or precede the process
 * tree that explains its ids; then they are resolved. @writer is the packet's trusted_pid. */
void sts_track_descriptors_add(StsTrackDescriptors *self, StsText descriptor, gint32 writer);
void sts_track_descriptors_resolve(StsTrackDescriptors *self);

/* These name a ThreadDescriptor's thread and a ProcessDescriptor's process. */
StsActor sts_track_descriptors_add_thread(StsTrackDescriptors *self, const StsMessage *thread, gint32 writer);
StsGivenId sts_track_descriptors_add_process(StsTrackDescriptors *self, const StsMessage *process,
                                             gint32 writer);

/* A track that nothing described is a nameless global one. Valid as long as @self. */
StsTrackDescriptor *sts_track_descriptors_get(StsTrackDescriptors *self, guint64 uuid);
