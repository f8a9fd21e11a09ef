/* Which image or managed method lay at an address of a process, at a given time. */
#pragma once

#include "sts-etl-modules.h"
#include "sts-etl-paths.h"
#include "sts-etl-tasks.h"

typedef struct _StsEtlCode StsEtlCode;

StsEtlCode *sts_etl_code_new(StsEtlLog *log, StsEtlTasks *tasks, const StsEtlPaths *paths,
                             StsEtlModules *modules);
void sts_etl_code_free(StsEtlCode *self);

void sts_etl_code_survey(StsEtlCode *self, const StsEtlRecord *record);

/* After the survey, and in time order. @process is a number from StsEtlTasks, or STS_NO_ID. */
StsFrameId sts_etl_code_find_frame(StsEtlCode *self, guint32 process, guint64 address, StsTime time,
                                   gboolean is_return_address);

/* The frame at which a thread that is first seen at @time starts; STS_NO_STACK if no image covers it. */
StsStackId sts_etl_code_find_start(StsEtlCode *self, const StsEtlThread *thread, StsTime time);
