#include "sts-progress.h"

#include <glib/gi18n.h>

#include "sts-memory.h"

enum { WHOLE = 1 << 20, WORTH_ASKING = 1 << 24 };

struct _StsProgress {
  GCancellable parent_instance;
  int done;      /* atomic; of WHOLE */
  char *refusal; /* atomic */
};

G_DEFINE_FINAL_TYPE(StsProgress, sts_progress, G_TYPE_CANCELLABLE)

static void sts_progress_finalize(GObject *object) {
  g_free(STS_PROGRESS(object)->refusal);
  G_OBJECT_CLASS(sts_progress_parent_class)->finalize(object);
}

static void sts_progress_class_init(StsProgressClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_progress_finalize;
}

static void sts_progress_init(StsProgress *self) {
}

GCancellable *sts_progress_new(void) {
  return g_object_new(STS_TYPE_PROGRESS, NULL);
}

double sts_progress_get_fraction(StsProgress *self) {
  return g_atomic_int_get(&self->done) / (double)WHOLE;
}

const char *sts_progress_get_refusal(StsProgress *self) {
  return g_atomic_pointer_get(&self->refusal);
}

StsPass sts_pass_begin(GCancellable *cancellable, guint64 n_steps, double share) {
  if (!cancellable)
    cancellable = g_cancellable_get_current();
  double start = STS_IS_PROGRESS(cancellable) ? sts_progress_get_fraction(STS_PROGRESS(cancellable)) : 0;

  return (StsPass){cancellable, start, (1 - start) * share / (double)MAX(n_steps, 1)};
}

gboolean sts_pass_reach(const StsPass *self, guint64 n_done) {
  if (STS_IS_PROGRESS(self->cancellable)) {
    StsProgress *progress = STS_PROGRESS(self->cancellable);
    int done = (int)(MIN(self->start + self->step * (double)n_done, 1) * WHOLE);
    if (done > g_atomic_int_get(&progress->done))
      g_atomic_int_set(&progress->done, done);
  }
  return !g_cancellable_is_cancelled(self->cancellable);
}

/* Takes @reason. */
static gboolean refuse(const StsPass *self, char *reason) {
  if (!g_atomic_pointer_compare_and_exchange(&STS_PROGRESS(self->cancellable)->refusal, NULL, reason))
    g_free(reason);
  g_cancellable_cancel(self->cancellable);
  return FALSE;
}

gboolean sts_pass_make_room(const StsPass *self, guint64 n_rows, gsize row_size) {
  if (!STS_IS_PROGRESS(self->cancellable) || n_rows * row_size < WORTH_ASKING)
    return TRUE;
  guint64 available = sts_memory_get_available();
  if (n_rows * row_size <= available)
    return TRUE;

  g_autofree char *size = g_format_size(available);
  return refuse(self,
                g_strdup_printf(_("There are too many rows for the %s of memory that are free. Choose a "
                                  "shorter range, or fewer threads."),
                                size));
}

StsEffort sts_effort_begin(GCancellable *cancellable, guint64 n_events) {
  enum { STEPS_FOR_ANY = 1 << 26, STEPS_PER_EVENT = 256 };
  StsEffort self = {sts_pass_begin(cancellable, 1, 0),
                    .n_allowed = STEPS_FOR_ANY + STEPS_PER_EVENT * n_events};
  const char *setting = g_getenv("STALLSCOPE_MAX_STEPS");

  if (setting)
    g_ascii_string_to_unsigned(setting, 10, 1, G_MAXUINT64, &self.n_allowed, NULL);
  return self;
}

gboolean sts_effort_check(StsEffort *self) {
  enum { STEPS_PER_CHECK = 4096 };

  if (g_cancellable_is_cancelled(self->pass.cancellable))
    return FALSE;
  if (self->n_spent > self->n_allowed && STS_IS_PROGRESS(self->pass.cancellable))
    return refuse(
        &self->pass,
        g_strdup(_(
            "Following all of these waits would take too long. Choose a shorter range, or fewer threads.")));
  self->next_check = self->n_spent + STEPS_PER_CHECK;
  return TRUE;
}
