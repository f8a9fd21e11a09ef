/* The tracks that track events name: threads, processes, counters, and a program's own. */
#pragma once

#include "../sts-importer.h"
#include "sts-wire.h"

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

StsTrackDescriptors *sts_track_descriptors_new(StsImporter *importer);
void sts_track_descriptors_free(StsTrackDescriptors *self);

/* First all descriptors are added, since one can follow its events or its children; then they are resolved.
 */
void sts_track_descriptors_add(StsTrackDescriptors *self, StsText descriptor);
void sts_track_descriptors_resolve(StsTrackDescriptors *self);

/* These name a ThreadDescriptor's thread and a ProcessDescriptor's process. */
StsActor sts_track_descriptors_add_thread(StsTrackDescriptors *self, const StsMessage *thread);
StsGivenId sts_track_descriptors_add_process(StsTrackDescriptors *self, const StsMessage *process);

/* A track that nothing described is a nameless global one. Valid as long as @self. */
StsTrackDescriptor *sts_track_descriptors_get(StsTrackDescriptors *self, guint64 uuid);

StsGivenId sts_given_id_from_number(gint64 number, StsStrings *strings);

/* The first word of a command line, without its folders. */
StsStringId sts_name_program(StsText command, StsStrings *strings);
