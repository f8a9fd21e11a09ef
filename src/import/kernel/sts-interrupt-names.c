#include "sts-interrupt-names.h"

StsStringId sts_name_softirq(StsStrings *strings, guint64 vector) {
  static const char *const names[] = {
      "HI softirq",       "TIMER softirq",   "NET_TX softirq", "NET_RX softirq",  "BLOCK softirq",
      "IRQ_POLL softirq", "TASKLET softirq", "SCHED softirq",  "HRTIMER softirq", "RCU softirq"};

  return sts_strings_add(strings, vector < G_N_ELEMENTS(names) ? names[vector] : "softirq");
}

StsStringId sts_name_irq(StsStrings *strings, StsText handler) {
  g_autofree char *name = g_strdup_printf("%.*s%sirq", (int)sts_text_length(handler), handler.at,
                                          sts_text_is_empty(handler) ? "" : " ");

  return sts_strings_add(strings, name);
}
