/* Makes valid JSON of an event whose writer pasted texts and numbers into a template, as PyTorch does: raw
 * backslashes, quotes and control bytes in strings, bare words, decimal commas, and values or commas that are
 * missing. A value is taken to end where what follows can go on with the event. */
#pragma once

#include "sts-scan.h"

typedef enum { STS_JSON_MENDED, STS_JSON_NEEDS_MORE, STS_JSON_BEYOND_MENDING } StsJsonMending;

typedef struct {
  GString *json; /* the caller's, which is overwritten */
  gsize n_read;  /* the event's length, or how far the attempt got */
  gboolean has_raw_backslashes;
} StsJsonMended;

/* @text starts with the event's opening brace. Unless it @is_whole, more can follow it; if it is, an event
 * that needs more is cut off. */
StsJsonMending sts_json_mend_event(StsText text, gboolean is_whole, StsJsonMended *result);
