#include <glib/gi18n.h>

#include "../sts-format.h"

static gboolean is_trace_dat(const char *head, gsize length) {
  return sts_head_starts_with(head, length, "\027\010Dtracing");
}

const StsFormat sts_trace_dat_format = {
    is_trace_dat, NULL,
    N_("This is a trace.dat file; turn it into text with “trace-cmd report -l -t -i FILE”")};
