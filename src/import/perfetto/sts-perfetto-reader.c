#include <glib/gi18n.h>

#include "../sts-format.h"

/* A Perfetto trace is a run of length-prefixed fields, all numbered 1. */
static gboolean is_perfetto(const char *head, gsize length) {
  gsize at = 0, n_packets = 0;

  while (n_packets < 3 && at + 4 < length && head[at++] == '\n') {
    gsize size = 0;
    for (guint shift = 0; shift < 28; shift += 7) {
      size |= (gsize)(head[at] & 0x7f) << shift;
      if (!(head[at++] & 0x80))
        break;
    }
    at += size;
    n_packets++;
  }
  return (n_packets == 3 || (n_packets > 0 && at >= length)) && memchr(head, '\0', length);
}

const StsFormat sts_perfetto_format = {
    is_perfetto, NULL, N_("This is a Perfetto trace; turn it into text with “traceconv systrace FILE”")};
