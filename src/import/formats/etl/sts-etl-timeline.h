/* Surveys a log, and then replays it to the importer. */
#pragma once

#include "sts-cv-trace.h"
#include "sts-etl-log.h"

/* @description can be NULL. Fails only if the load is cancelled. */
gboolean sts_etl_timeline_play(StsEtlLog *log, const StsCvTrace *description, StsSource *source,
                               GError **error);
