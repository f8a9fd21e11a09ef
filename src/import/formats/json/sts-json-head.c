#include "sts-json-head.h"

#include "sts-format.h"

enum { MAX_LINES_ABOVE = 8, LONG_HEAD = 1 << 16 };

static gboolean opens_json(StsText text) {
  if (sts_scan_char(&text, '['))
    text = sts_head_skip_space(text.at, sts_text_length(text));
  if (!sts_scan_char(&text, '{'))
    return FALSE;
  text = sts_head_skip_space(text.at, sts_text_length(text));
  return sts_text_starts_with(text, "\"") || sts_text_starts_with(text, "}");
}

StsText sts_json_find_start(StsText head) {
  StsText text = sts_head_skip_space(head.at, sts_text_length(head));

  /* JSON within a page is for the page's reader. */
  for (guint line = 0; line < MAX_LINES_ABOVE && !sts_text_starts_with(text, "<"); line++) {
    if (opens_json(text))
      return text;
    sts_scan_until(&text, '\n');
    text = sts_head_skip_space(text.at, sts_text_length(text));
  }
  return (StsText){text.end, text.end};
}

static gboolean has_word(StsText text, const char *word) {
  return memmem(text.at, sts_text_length(text), word, strlen(word)) != NULL;
}

/* The events of a long object can lie beyond its head. */
gboolean sts_json_is_trace(const char *head, gsize length) {
  StsText text = sts_json_find_start((StsText){head, head + length});

  return has_word(text, "\"traceEvents\"") || has_word(text, "\"systemTraceEvents\"") ||
         has_word(text, "\"ph\"") || (sts_text_length(text) > LONG_HEAD && *text.at == '{');
}

gboolean sts_json_is_bare(StsText text) {
  return sts_text_starts_with(text, "{") && has_word(text, "\"ph\"") && !has_word(text, "raceEvents\"");
}
