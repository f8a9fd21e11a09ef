#include "sts-sum-label.h"

#include <glib/gi18n.h>

char *sts_label_sum(StsTime time, guint n_threads) {
  g_autofree char *duration = sts_format_duration(time);

  return g_strconcat(n_threads > 1 ? "Σ " : "", duration, NULL);
}

const char *sts_explain_sum(void) {
  return _("Σ adds up the time of several threads");
}
