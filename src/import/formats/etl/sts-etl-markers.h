/* Shows providers' events as markers, and tells which stop belongs to which start. */
#pragma once

#include "sts-etl-schemas.h"
#include "sts-etl-tasks.h"

typedef struct _StsEtlMarkers StsEtlMarkers;

StsEtlMarkers *sts_etl_markers_new(StsEtlLog *log, StsEtlTasks *tasks, StsEtlSchemas *schemas);
void sts_etl_markers_free(StsEtlMarkers *self);

void sts_etl_markers_survey(StsEtlMarkers *self, const StsEtlRecord *record);
void sts_etl_markers_replay(StsEtlMarkers *self, const StsEtlRecord *record);
