/* Finds an event's stack, which comes after it, in pieces, and perhaps as a key that is defined later still.
 */
#pragma once

#include "sts-etl-code.h"

typedef struct _StsEtlStacks StsEtlStacks;

StsEtlStacks *sts_etl_stacks_new(StsEtlLog *log, StsEtlTasks *tasks, StsEtlCode *code);
void sts_etl_stacks_free(StsEtlStacks *self);

void sts_etl_stacks_survey(StsEtlStacks *self, const StsEtlRecord *record);

/* During the replay: the stack that thread @tid had at @owner, or STS_NO_STACK. */
StsStackId sts_etl_stacks_find(StsEtlStacks *self, const StsEtlRecord *owner, gint32 tid);

/* A stack of one frame. */
StsStackId sts_etl_stacks_of_address(StsEtlStacks *self, const StsEtlRecord *owner, gint32 tid,
                                     guint64 address);
