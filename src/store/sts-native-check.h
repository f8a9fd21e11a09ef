/* Checks a capture that was filled from a file for all that queries take for granted. */
#pragma once

#include "sts-capture.h"
#include "sts-query-context.h"

/* Raise it with each new check, so that files that have passed before are checked again. */
enum { STS_NATIVE_CHECK_REVISION = 3 };

/* Each of these takes for granted what those before it have found. It returns the name of a section that is
 * not sound, to be freed; or NULL, also if @context has stopped. */

/* All but the tables, in a time that does not depend on their rows. @capture is not sealed yet. */
char *sts_native_find_flawed_objects(const StsCapture *capture);
char *sts_native_find_flawed_tables(const StsCapture *capture, StsQueryContext *context);

/* A borrowed summary that does not follow from its columns. @capture is sealed. */
char *sts_native_find_wrong_summary(const StsCapture *capture, StsQueryContext *context);

/* Whether @stored is the overview of @capture, which is sound and has none yet. */
gboolean sts_native_check_overview(const StsCapture *capture, const StsOverview *stored);

/* Parts of those checks, for rows whose cells are within their bounds. The runs take in the start of the one
 * after them. The stacks need nothing before. */
gboolean sts_native_check_runs(const StsThread *thread, guint32 first, guint32 end);
gboolean sts_native_check_edges(const StsEdges *edges, guint32 end);
gboolean sts_native_check_counter(const StsCounter *counter);
gboolean sts_native_check_stacks(const StsStacks *stacks);
