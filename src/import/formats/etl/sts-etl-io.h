/* Disk requests and file operations, with the names of their files. */
#pragma once

#include "sts-etl-paths.h"
#include "sts-etl-tasks.h"

typedef struct _StsEtlIo StsEtlIo;

StsEtlIo *sts_etl_io_new(StsEtlLog *log, StsEtlTasks *tasks, const StsEtlPaths *paths);
void sts_etl_io_free(StsEtlIo *self);

void sts_etl_io_survey(StsEtlIo *self, const StsEtlRecord *record);
void sts_etl_io_replay(StsEtlIo *self, const StsEtlRecord *record);
void sts_etl_io_finish(StsEtlIo *self);
