#include <glib/gi18n.h>

#include "../sts-format.h"

static gboolean is_html(const char *head, gsize length) {
  const char *start = sts_head_skip_space(head, length).at;

  return g_ascii_strncasecmp(start, "<!doctype html", 14) == 0 || g_ascii_strncasecmp(start, "<html", 5) == 0;
}

const StsFormat sts_systrace_format = {
    is_html, NULL,
    N_("This is an HTML page; if it is a systrace, cut out its text with “sed -n '/^# tracer/,/<.script>/p' FILE”")};
