#include <glib/gi18n.h>

#include "../sts-format.h"

static gboolean is_packed_atrace(const char *head, gsize length) {
  return memmem(head, MIN(length, 64), "TRACE:\nx", 8) != NULL;
}

const StsFormat sts_packed_atrace_format = {
    is_packed_atrace, NULL, N_("This is the output of “atrace -z”; record again without -z to get text")};
