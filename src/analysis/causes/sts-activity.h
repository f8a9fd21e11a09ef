/* What a running thread was busy with: the function of its nearest sample in that run, else its innermost
 * span. */
#pragma once

#include "sts-chain.h"

/* Any thread may use one. */
typedef struct _StsActivity StsActivity;

/* It answers only for times within @range. */
StsActivity *sts_activity_new(const StsCapture *capture, StsRange range);
void sts_activity_free(StsActivity *self);

/* Gives @func @end in parts, each with the function and the stack that its thread ran. An end that is no
 * execution is passed on whole. */
void sts_activity_split(StsActivity *self, const StsChainEnd *end, StsChainFunc func, gpointer data);

/* Gives the innermost span's name or STS_NO_STRING, and lowers @until to where the answer may change. */
StsStringId sts_activity_find_span(StsActivity *self, StsThreadId thread, StsTime time, StsTime *until);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsActivity, sts_activity_free)
