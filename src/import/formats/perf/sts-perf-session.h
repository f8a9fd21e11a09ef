/* Reads the records of one perf.data file, from bytes in any pieces. */
#pragma once

#include "sts-perf-state.h"

StsPerfSession *sts_perf_session_new(StsSource *source, StsImporter *importer, gboolean big_endian);
void sts_perf_session_free(StsPerfSession *self);

/* The next bytes of the records. Returns FALSE if there is no use in giving it more. */
gboolean sts_perf_session_push(StsPerfSession *self, const guint8 *bytes, gsize length);

/* Adds the warnings, or fails with the reason why there is nothing to show. */
gboolean sts_perf_session_finish(StsPerfSession *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsPerfSession, sts_perf_session_free)
