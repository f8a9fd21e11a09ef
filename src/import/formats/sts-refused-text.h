/* What profilers and tracers print that is no timeline, and that users try to open all the same. */
#pragma once

#include <glib.h>

/* For a file of no known format: what it is and what to open instead, translated. NULL if it is none of
 * these. */
const char *sts_refused_text_explain(const char *head, gsize length);
