/* The DMA packets of the DirectX kernel, each with its engine and the thread that queued it. */
#pragma once

#include "sts-etl-tasks.h"

typedef struct _StsEtlGpu StsEtlGpu;

StsEtlGpu *sts_etl_gpu_new(StsEtlLog *log, StsEtlTasks *tasks);
void sts_etl_gpu_free(StsEtlGpu *self);

void sts_etl_gpu_survey(StsEtlGpu *self, const StsEtlRecord *record);
void sts_etl_gpu_replay(StsEtlGpu *self, const StsEtlRecord *record);
void sts_etl_gpu_finish(StsEtlGpu *self);
