/* The function that best names a task: the deepest one beneath its loop that holds most of its time. */
#pragma once

#include "sts-capture.h"

typedef struct _StsTaskNamer StsTaskNamer;

StsTaskNamer *sts_task_namer_new(const StsCapture *capture);
void sts_task_namer_free(StsTaskNamer *self);

/* For the task of the runs [@first, @last], which follows an idle wait at @loop. STS_NO_STRING if neither its
 * samples nor its waits tell. */
StsStringId sts_task_namer_find(StsTaskNamer *self, const StsThread *thread, guint32 first, guint32 last,
                                StsRange range, StsStackId loop);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsTaskNamer, sts_task_namer_free)
