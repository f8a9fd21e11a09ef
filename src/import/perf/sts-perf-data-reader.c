#include <glib/gi18n.h>

#include "../sts-format.h"

static gboolean is_perf_data(const char *head, gsize length) {
  return sts_head_starts_with(head, length, "PERFILE2") || sts_head_starts_with(head, length, "2ELIFREP");
}

const StsFormat sts_perf_data_format = {
    is_perf_data, NULL,
    N_("This is a perf.data file; turn it into text with “perf script --ns -F +pid -i FILE”")};
