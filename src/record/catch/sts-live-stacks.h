/* Unwinds the stacks at which threads wait, while they are recorded, in bounded memory. */
#pragma once

#include "sts-held-binaries.h"
#include "sts-rules.h"

/* Where a stack waits, leaving aside the frames that have no name of their own. */
typedef struct {
  guint64 id, root;                     /* hashes of those frames, and of the outermost function */
  guint32 depth;                        /* 0 without a stack */
  gboolean is_interactive, keeps_house; /* a frame is a toolkit's, or of a runtime's own thread */
  const StsWaitRule *wait;
  const StsResourceRule *resource; /* either can be NULL */
} StsLivePlace;

typedef struct _StsLiveStacks StsLiveStacks;

/* @binaries is borrowed, and can be NULL. */
StsLiveStacks *sts_live_stacks_new(StsHeldBinaries *binaries);
void sts_live_stacks_free(StsLiveStacks *self);

/* Every record passes here, in the journal's order. */
void sts_live_stacks_learn(StsLiveStacks *self, const StsAnyRecord *record);

StsLivePlace sts_live_stacks_find_place(StsLiveStacks *self, const StsSchedRecord *record);
