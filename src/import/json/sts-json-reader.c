#include <glib/gi18n.h>

#include "../sts-format.h"

static gboolean is_trace_json(const char *head, gsize length) {
  StsText text = sts_head_skip_space(head, length);

  if (sts_scan_char(&text, '['))
    text = sts_head_skip_space(text.at, sts_text_length(text));
  return sts_scan_char(&text, '{') &&
         (sts_text_find(text, "\"traceEvents\"") != NULL || sts_text_find(text, "\"ph\"") != NULL);
}

const StsFormat sts_trace_json_format = {
    is_trace_json, NULL,
    N_("This is a Chrome trace-event JSON file, which cannot be read; open it with Perfetto")};
