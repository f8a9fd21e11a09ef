/* Tells a request that queued behind another's work from one that took long itself. */
#pragma once

#include "sts-ledger.h"

/* Any thread may use one. */
typedef struct _StsAnswers StsAnswers;

StsAnswers *sts_answers_new(const StsCapture *capture);
void sts_answers_free(StsAnswers *self);

/* For a @stall that asks @server. */
StsWeight sts_answers_weigh(StsAnswers *self, StsElement stall, StsThreadId server);
