/* The scheduling of a kernel without ftrace, which tells each change of one thread's state. Switches and
 * wake-ups are made from those. */
#pragma once

#include "sts-task-ids.h"

typedef struct _StsTaskStates StsTaskStates;

StsTaskStates *sts_task_states_new(StsImporter *importer, StsTaskIds *ids);
void sts_task_states_free(StsTaskStates *self);

/* Before track descriptors are resolved, so that they get the same ids for their threads. */
void sts_task_states_survey(StsTaskStates *self, StsText change);

/* A GenericKernelTaskStateEvent and a GenericKernelTaskRenameEvent, in any order. */
void sts_task_states_add(StsTaskStates *self, const StsMessage *change, StsTime time);
void sts_task_states_add_rename(StsTaskStates *self, const StsMessage *rename, StsTime time);

/* After the last of them: StsEvents in time order. */
GArray *sts_task_states_finish(StsTaskStates *self);
