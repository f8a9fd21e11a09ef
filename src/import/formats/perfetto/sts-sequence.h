/* The state that one writer's packets build up and refer back to: interned values and defaults. */
#pragma once

#include "sts-packets.h"
#include "sts-timebase.h"
#include "sts-trace-event.h"

/* The first of these are the fields of InternedData. */
typedef enum {
  STS_INTERNED_CATEGORY = 1,
  STS_INTERNED_EVENT_NAME = 2,
  STS_INTERNED_ANNOTATION_NAME = 3,
  STS_INTERNED_SOURCE_LOCATION = 4,
  STS_INTERNED_FUNCTION = 5,
  STS_INTERNED_FRAME = 6,
  STS_INTERNED_CALLSTACK = 7,
  STS_INTERNED_MAPPING_PATH = 17,
  STS_INTERNED_SOURCE_PATH = 18,
  STS_INTERNED_MAPPING = 19,
  STS_INTERNED_LOG_BODY = 20,
  STS_INTERNED_ANNOTATION_VALUE = 29,
} StsInterned;

typedef struct {
  guint32 id; /* differs between files too */
  gboolean has_begun, has_ftrace;
  gint32 writer;      /* the process, as the tracing service knows it; 0 if unknown */
  guint32 generation; /* changes whenever the state is cleared, and differs between sequences */
  gboolean has_gap;   /* packets were lost since then, so the state cannot be used */
  StsIdMap interned;

  guint32 clock_id;
  guint64 track;
  GArray *counter_tracks[2]; /* of guint64, or NULL: for integers, then for doubles */
  StsTimebase timebase;

  /* The thread that writes it, where that is known. Old traces count time from its descriptor. */
  gboolean has_thread;
  StsActor thread;
  guint64 time_us, thread_time_us;

  StsTime last_thread_event; /* STS_NO_TIME if there was none */
} StsSequence;

StsSequence *sts_sequence_new(guint32 id);
void sts_sequence_free(StsSequence *self);

void sts_sequence_clear(StsSequence *self, guint32 generation);
void sts_sequence_set_defaults(StsSequence *self, StsText defaults, StsStrings *strings);

/* Takes the texts of an InternedData. */
void sts_sequence_intern_texts(StsSequence *self, StsText data, StsStrings *strings);

void sts_sequence_set(StsSequence *self, StsInterned kind, guint64 iid, guint32 id);

/* A string or stack; 0, which is none of either, if @iid was not interned. */
guint32 sts_sequence_get(const StsSequence *self, StsInterned kind, guint64 iid);

/* "function file:line", from a SourceLocation. */
StsStringId sts_describe_source_location(const StsMessage *location, StsStrings *strings);
