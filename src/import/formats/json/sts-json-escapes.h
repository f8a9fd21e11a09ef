/* Backslashes in JSON strings. PyTorch on Windows writes them raw, and some of those look like escapes. */
#pragma once

#include "sts-scan.h"

/* Appends @text as a JSON string. */
void sts_json_append_quoted(GString *json, StsText text);

/* The length of the escape with which @text starts, or 0 if its backslash begins none. */
gsize sts_json_measure_escape(StsText text);

/* Whether a string in @head, the start of a file, has a backslash that begins no escape. */
gboolean sts_json_has_raw_backslashes(StsText head);

/* An unescaped @string as it was written, in @buffer, if it is a path such as torch\nn\functional.py or
 * @file_is_raw; else @string itself. */
StsText sts_json_restore_backslashes(StsText string, gboolean file_is_raw, GString *buffer);
