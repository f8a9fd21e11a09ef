/* What a running thread was busy with: the function of its nearest sample in that run, else its innermost
 * span. */
#pragma once

#include "sts-element.h"

typedef struct _StsActivity StsActivity;

/* It answers only for times within @range. */
StsActivity *sts_activity_new(const StsCapture *capture, StsRange range);
void sts_activity_free(StsActivity *self);

/* Each gives a name or STS_NO_STRING, and lowers @until to where the answer may change. */
StsStringId sts_activity_find(StsActivity *self, StsElement run, StsTime time, StsTime *until);
StsStringId sts_activity_find_span(StsActivity *self, StsThreadId thread, StsTime time, StsTime *until);

/* The innermost function of @stack that is the program's own, or STS_NO_STRING. */
StsStringId sts_stack_find_own_function(const StsCapture *capture, StsStackId stack);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsActivity, sts_activity_free)
