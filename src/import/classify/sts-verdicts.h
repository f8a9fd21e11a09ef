/* What the rule tables say of each stack. */
#pragma once

#include "sts-capture.h"
#include "sts-rules.h"

typedef struct _StsVerdicts StsVerdicts;

/* Also marks the frames of system libraries as such, and gives frames their own names. */
StsVerdicts *sts_verdicts_new(StsCapture *capture);
void sts_verdicts_free(StsVerdicts *self);

/* Does the same for the stacks that have been added since. */
void sts_verdicts_update(StsVerdicts *self, StsCapture *capture);

/* NULL if no rule matches. */
const StsWaitRule *sts_verdicts_get_wait(const StsVerdicts *self, StsStackId stack);
const StsResourceRule *sts_verdicts_get_resource(const StsVerdicts *self, StsStackId stack);
const StsResourceRule *sts_verdicts_get_spin(const StsVerdicts *self, StsStackId stack);

/* Whether one of its kernel frames is named as an interrupt's, or as the completion of a disk request. */
gboolean sts_verdicts_is_interrupt(const StsVerdicts *self, StsStackId stack);
gboolean sts_verdicts_is_disk_completion(const StsVerdicts *self, StsStackId stack);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsVerdicts, sts_verdicts_free)
