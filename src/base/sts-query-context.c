#include "sts-query-context.h"

#include <glib/gi18n.h>

#include "sts-memory.h"
#include "sts-query-stages.h"

enum { WHOLE = 1 << 20, WORTH_ASKING = 1 << 24 };

struct _StsQueryContext {
  GCancellable *cancellable;
  int done;        /* atomic; of WHOLE */
  int ceiling;     /* atomic; where the present stage ends */
  GError *refusal; /* atomic */
};

G_DEFINE_QUARK(sts_query_error, sts_query_error)

StsQueryContext *sts_query_context_new(GCancellable *cancellable) {
  StsQueryContext *self = g_new0(StsQueryContext, 1);

  g_set_object(&self->cancellable, cancellable);
  self->ceiling = WHOLE;
  return self;
}

void sts_query_context_free(StsQueryContext *self) {
  g_clear_object(&self->cancellable);
  g_clear_error(&self->refusal);
  g_free(self);
}

GCancellable *sts_query_context_get_cancellable(const StsQueryContext *self) {
  return self ? self->cancellable : NULL;
}

double sts_query_context_get_fraction(StsQueryContext *self) {
  return self ? g_atomic_int_get(&self->done) / (double)WHOLE : 0;
}

gboolean sts_query_context_check(StsQueryContext *self, GError **error) {
  const GError *refusal = self ? g_atomic_pointer_get(&self->refusal) : NULL;

  if (refusal)
    g_set_error_literal(error, refusal->domain, refusal->code, refusal->message);
  return !refusal && !g_cancellable_set_error_if_cancelled(sts_query_context_get_cancellable(self), error);
}

gpointer sts_query_context_finish_any(StsQueryContext *self, gpointer result, GDestroyNotify free_func,
                                      GError **error) {
  if (sts_query_context_check(self, error))
    return result;
  free_func(result);
  return NULL;
}

/* Takes @refusal. The first one stands. */
static gboolean refuse(StsQueryContext *self, GError *refusal) {
  if (!g_atomic_pointer_compare_and_exchange(&self->refusal, NULL, refusal))
    g_error_free(refusal);
  return FALSE;
}

StsPass sts_pass_begin(StsQueryContext *context, guint64 n_steps, double share) {
  double start = sts_query_context_get_fraction(context);
  double end = context ? g_atomic_int_get(&context->ceiling) / (double)WHOLE : 1;

  return (StsPass){context, start, MAX(end - start, 0) * share / (double)MAX(n_steps, 1)};
}

int sts_query_context_begin_stage(StsQueryContext *self, double share) {
  if (!self)
    return WHOLE;
  int done = g_atomic_int_get(&self->done), outer = g_atomic_int_get(&self->ceiling);
  g_atomic_int_set(&self->ceiling, done + (int)((outer - done) * share));
  return outer;
}

void sts_query_context_end_stage(StsQueryContext *self, int outer) {
  if (self)
    g_atomic_int_set(&self->ceiling, outer);
}

gboolean sts_pass_reach(const StsPass *self, guint64 n_done) {
  int done = (int)(MIN(self->start + self->step * (double)n_done, 1) * WHOLE);

  if (!self->context)
    return TRUE;
  for (int old = g_atomic_int_get(&self->context->done);
       done > old && !g_atomic_int_compare_and_exchange_full(&self->context->done, old, done, &old);)
    continue;
  return sts_query_context_check(self->context, NULL);
}

gboolean sts_pass_make_room(const StsPass *self, guint64 n_rows, gsize row_size) {
  if (!self->context || n_rows * row_size < WORTH_ASKING)
    return TRUE;
  guint64 available = sts_memory_get_available();
  if (n_rows * row_size <= available)
    return TRUE;

  g_autofree char *size = g_format_size(available);
  return refuse(self->context,
                g_error_new(STS_QUERY_ERROR, STS_QUERY_ERROR_TOO_LARGE,
                            _("There are too many rows for the %s of memory that are free. Choose a "
                              "shorter range, or fewer threads."),
                            size));
}

StsStepBudget sts_step_budget_begin(StsQueryContext *context, guint64 n_events) {
  enum { STEPS_FOR_ANY = 1 << 26, STEPS_PER_EVENT = 256 };
  StsStepBudget self = {context, .n_allowed = STEPS_FOR_ANY + STEPS_PER_EVENT * n_events};
  const char *setting = g_getenv("STALLSCOPE_MAX_STEPS");

  if (setting)
    g_ascii_string_to_unsigned(setting, 10, 1, G_MAXUINT64, &self.n_allowed, NULL);
  return self;
}

gboolean sts_step_budget_check(StsStepBudget *self) {
  enum { STEPS_PER_CHECK = 4096 };

  if (!sts_query_context_check(self->context, NULL))
    return FALSE;
  if (self->n_spent > self->n_allowed && self->context)
    return refuse(
        self->context,
        g_error_new_literal(
            STS_QUERY_ERROR, STS_QUERY_ERROR_TOO_LONG,
            _("Following all of these waits would take too long. Choose a shorter range, or fewer threads.")));
  self->next_check = self->n_spent + STEPS_PER_CHECK;
  return TRUE;
}
