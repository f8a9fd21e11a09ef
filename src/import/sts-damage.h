/* Counts of what was wrong with a capture that still opens. Each kind becomes one warning. */
#pragma once

#include "sts-capture.h"

typedef enum {
  STS_DAMAGE_UNREADABLE_LINES,
  STS_DAMAGE_UNREADABLE_RECORDS,
  STS_DAMAGE_UNKNOWN_RECORDS,
  STS_DAMAGE_LOST_EVENTS,
  STS_DAMAGE_UNCOUNTED_LOSSES,
  STS_DAMAGE_OVERWRITTEN_EVENTS,
  STS_DAMAGE_LATE_EVENTS,
  STS_DAMAGE_MISSING_SWITCHES,
  STS_DAMAGE_CUT_STACKS,
  STS_DAMAGE_UNMATCHED_SPAN_ENDS,
  STS_DAMAGE_UNFINISHED_CALLS,
  STS_DAMAGE_UNKNOWN_CALL_NUMBERS,
  STS_DAMAGE_GUESSED_DESCRIPTORS,
  STS_DAMAGE_UNFINISHED_REQUESTS,
  STS_DAMAGE_OTHER_REQUESTS,
  STS_DAMAGE_UNFINISHED_PACKETS,
  STS_DAMAGE_ESTIMATED_PACKETS,
  STS_DAMAGE_CUT_OFF_FILES,
  STS_DAMAGE_FOREIGN_FILES,
  STS_DAMAGE_UNREADABLE_BUFFERS,
  STS_DAMAGE_UNREADABLE_ENDS,
  STS_DAMAGE_LOST_BUFFERS,
  STS_DAMAGE_OVERWRITTEN_BUFFERS,
  STS_DAMAGE_UNDEFINED_STACKS,
  STS_DAMAGE_UNDESCRIBED_EVENTS,
  STS_DAMAGE_THREADLESS_MARKERS,
  STS_N_DAMAGES,
} StsDamageKind;

typedef struct {
  guint64 counts[STS_N_DAMAGES];
  guint64 first_unreadable_line;
  gboolean is_from_windows; /* which other tools record */
} StsDamage;

void sts_damage_add_line(StsDamage *self, guint64 line_number);

/* Appends a sentence for each kind that was counted, with advice that fits @tracer. */
void sts_damage_describe(const StsDamage *self, StsTracer tracer, GPtrArray *warnings);
