/* Finding things by name, and the longest stalls. Both give StsElements to step through. */
#pragma once

#include "sts-element.h"
#include "sts-selection.h"

/* Whether @name holds @text, whatever the case. @folded_text is from g_utf8_casefold(). */
gboolean sts_search_matches(const char *name, const char *folded_text);

/* The threads, markers and file operations whose name holds @text, and the stalls and samples with such a
 * function on their stack: threads first, then in time order. */
GArray *sts_search_find(const StsCapture *capture, const char *text, StsQueryContext *context,
                        GError **error);

/* The selection's stalls, longest first, without the idle waits unless it has no others. Open ones come last,
 * since their length is not known. */
GArray *sts_search_longest_stalls(StsSelection *selection, StsQueryContext *context, GError **error);
