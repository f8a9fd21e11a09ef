/* What a recording is to catch, such as "Frame>30ms", and what has met that. */
#pragma once

#include "sts-record-options.h"

typedef enum {
  STS_TRIGGER_SPAN,
  STS_TRIGGER_STALL,
  STS_TRIGGER_TASK,
} StsTriggerKind;

typedef struct {
  StsTriggerKind kind;
  char *text, *name;
  StsTime limit;
  StsTime longest; /* of those that have ended; negative until one has */
} StsTrigger;

/* A span, stall or task that is under way. */
typedef struct {
  StsTrigger *trigger; /* NULL if there is none, or none that is wanted */
  gint32 tid, pid;
  StsTime start;
  gboolean is_hit;
} StsSuspect;

typedef struct {
  StsSuspect suspect;
  StsTime end; /* or how far it has come */
  gboolean is_open;
} StsHit;

typedef struct {
  GArray *triggers;
  GArray *hits;   /* the caller empties it. An open one comes again as it ends, then with is_hit */
  StsTime window; /* what the flight recorder must keep */
} StsTriggers;

/* Fails with G_OPTION_ERROR_BAD_VALUE. */
StsTriggers *sts_triggers_new(const StsRecordOptions *options, GError **error);
void sts_triggers_free(StsTriggers *self);

gboolean sts_triggers_have(const StsTriggers *self, StsTriggerKind kind);

/* The strictest that applies, or NULL. Only spans have a @name. */
StsTrigger *sts_triggers_find(const StsTriggers *self, StsTriggerKind kind, const char *name);

/* Makes @suspect a hit if it has been over its limit for more than @patience. */
void sts_triggers_check(StsTriggers *self, StsSuspect *suspect, StsTime now, StsTime patience);

/* Leaves @suspect without a trigger. */
void sts_triggers_end(StsTriggers *self, StsSuspect *suspect, StsTime end);

/* Sentences on how near each trigger came. */
char *sts_triggers_describe_misses(const StsTriggers *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsTriggers, sts_triggers_free)
