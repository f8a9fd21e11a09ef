#include "sts-survivors.h"

#include "sts-stream.h"

/* A child that ends just after its parent is not worth a word. */
enum { MAX_NAMED = 3, FIRST_DELAY_US = 100000, INTERVAL_US = 2000000 };

static void tell(const StsLivingTarget *living, guint count) {
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < MIN(count, MAX_NAMED); i++)
    g_string_append_printf(text, "%s%s %d", i > 0 ? ", " : "", living[i].name, living[i].pid);
  sts_stream_add_text(STS_RECORD_SURVIVORS, "%s%s", text->str, count > MAX_NAMED ? ", …" : "");
}

gboolean sts_survivors_check(StsSurvivors *self, StsProbes *probes) {
  StsLivingTarget living[MAX_NAMED + 1];
  guint count = sts_probes_list_targets(probes, living, G_N_ELEMENTS(living));
  gint64 now = g_get_monotonic_time();

  if (self->next_telling == 0)
    self->next_telling = now + FIRST_DELAY_US;
  if (count > 0 && now >= self->next_telling && !sts_probes_has_target(probes, self->told_pid)) {
    tell(living, count);
    self->told_pid = living[0].pid;
    self->next_telling = now + INTERVAL_US;
  }
  return count > 0;
}
