/* The descriptions that follow a file's records, or precede a pipe's. */
#pragma once

#include "sts-perf-state.h"

void sts_perf_session_read_feature(StsPerfSession *self, guint64 feature, StsBinary bytes);
void sts_perf_session_read_tracing_data(StsPerfSession *self, StsBinary bytes);
void sts_perf_session_read_build_id(StsPerfSession *self, guint16 misc, StsBinary body);
