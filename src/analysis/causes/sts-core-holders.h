/* Who had the cores for longest while each of many threads was ready. */
#pragma once

#include "sts-core-slices.h"

typedef struct _StsCoreHolders StsCoreHolders;

StsCoreHolders *sts_core_holders_new(const StsCapture *capture);
void sts_core_holders_free(StsCoreHolders *self);

/* Adds @range, within the ready part of @stall, to the waits of @group. Groups are small numbers. */
void sts_core_holders_add(StsCoreHolders *self, guint32 group, StsElement stall, StsRange range);

/* Adds the waits of @other, whose group g is @groups[g] here. */
void sts_core_holders_merge(StsCoreHolders *self, const StsCoreHolders *other, const guint32 *groups);

/* The longest holder during @group's waits, or STS_NO_THREAD. With n threads that all take turns, this costs
 * n steps for each wait. So once the calls have looked at 250 million slices, those that need more find
 * nobody: ask for the groups that matter first. */
StsThreadId sts_core_holders_find_longest(StsCoreHolders *self, guint32 group, StsTime *held);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsCoreHolders, sts_core_holders_free)
