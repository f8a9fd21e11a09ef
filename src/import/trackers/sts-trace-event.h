/* An event of Chrome's trace-event model, which both its JSON and Perfetto's track events are read into. */
#pragma once

#include "sts-tracker.h"

/* A process or thread id as the traced program gave it: a number that the kernel could have, or else any
 * text. */
typedef guint32 StsGivenId;

#define STS_GIVEN_TEXT (1U << 31)

static inline gint32 sts_given_id_number(StsGivenId id) {
  return id & STS_GIVEN_TEXT ? -1 : (gint32)id;
}

static inline StsStringId sts_given_id_text(StsGivenId id) {
  return id & STS_GIVEN_TEXT ? id & ~STS_GIVEN_TEXT : STS_NO_STRING;
}

/* Thread ids repeat between processes, so it takes both to name a thread. */
typedef struct {
  StsGivenId pid, tid;
} StsActor;

/* Times may be negative. Within this limit either way, they can all be moved to positive ones. */
#define STS_TRACE_TIME_LIMIT (STS_TIME_LIMIT / 2)

/* Below this, the distance between any two of a counter's values is finite. */
#define STS_COUNTER_LIMIT 1e300

/* What pairs the events of an async span or of a flow. */
typedef struct {
  guint64 number;
  guint32 scope; /* 0 for the id of a Perfetto track, whose spans nest as a thread's do */
} StsLinkId;

typedef struct {
  char phase; /* the format's letter */
  /* An async id that is said to be neither local nor global. Its scope is global, but writers overlook that.
   */
  guint8 has_plain_id;
  gboolean on_gpu, binds_to_enclosing;
  StsActor actor;
  StsTime time;
  StsTime duration, thread_time, thread_duration; /* each negative if unknown */
  StsStringId name;
  StsStringId series; /* the lane within the thread; none for its nested spans */
  StsArgumentsId arguments;
  StsLinkId id;
  double value;
} StsTraceEvent;

#define STS_TRACE_EVENT_INIT ((StsTraceEvent){.duration = -1, .thread_time = -1, .thread_duration = -1})

static inline gboolean sts_phase_is_end(char phase) {
  return phase == 'E' || phase == 'e' || phase == 'F';
}

static inline gboolean sts_phase_is_async(char phase) {
  return phase == 'b' || phase == 'e' || phase == 'n' || phase == 'S' || phase == 'T' || phase == 'p' ||
         phase == 'F';
}

static inline gboolean sts_phase_is_flow(char phase) {
  return phase == 's' || phase == 't' || phase == 'f';
}

static inline gboolean sts_phase_is_shown(char phase) {
  return phase == 'X' || phase == 'B' || phase == 'E' || phase == 'C' || phase == 'i' || phase == 'I' ||
         phase == 'R' || sts_phase_is_async(phase) || sts_phase_is_flow(phase);
}

/* Rows 0 to @n_rows in the order of their times, and otherwise as they were; NULL if they are so already. */
guint32 *sts_order_by_time(const StsTime *times, guint32 n_rows);

/* Puts a table into the order of @times, one of its columns. */
void sts_sort_by_time(StsTable *table, const StsTime *times);
