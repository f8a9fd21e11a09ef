/* What the start of a file tells of the JSON in it. */
#pragma once

#include "sts-scan.h"

gboolean sts_json_is_trace(const char *head, gsize length);

/* From the first bracket on, which a shell prompt may stand above. Empty if there is none. */
StsText sts_json_find_start(StsText head);

/* Whether the object with which @text starts is itself an event. */
gboolean sts_json_is_bare(StsText text);
