#include <glib/gi18n.h>

#include "../sts-format.h"

static gboolean is_strace(const char *head, gsize length) {
  return g_regex_match_simple("^(\\d+ +|\\[pid +\\d+\\] )?[0-9:.]+ \\w+\\(.*\\) += ", head,
                              G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

const StsFormat sts_strace_format = {
    is_strace, NULL, N_("This is an strace log, which cannot be read; record with perf or trace-cmd")};
