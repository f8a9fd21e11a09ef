/* Checks a capture that was filled from a file for all that queries take for granted. */
#pragma once

#include "sts-capture.h"

/* Raise it with each new check, so that files that have passed before are checked again. */
enum { STS_NATIVE_CHECK_REVISION = 2 };

/* NULL if @capture, which is not sealed yet, is sound or if the check was cancelled. Else the name of a
 * section that is not, to be freed. */
char *sts_native_find_flaw(const StsCapture *capture, GCancellable *cancellable);

/* The name of a borrowed summary that does not follow from its columns, or NULL. @capture has no flaw, and
 * is sealed. */
const char *sts_native_find_wrong_summary(const StsCapture *capture);

/* Whether @stored is the overview of @capture, which is sound and has none yet. */
gboolean sts_native_check_overview(const StsCapture *capture, const StsOverview *stored);
