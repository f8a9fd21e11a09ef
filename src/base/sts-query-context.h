/* What a query runs in: it tells how far it is there, is cancelled there, and is held to its limits.
 *
 * A query ends with `StsQueryContext *context, GError **error`. Once the context has stopped, it returns NULL
 * with G_IO_ERROR_CANCELLED or an STS_QUERY_ERROR. A function that takes only the context is a part of a
 * query, and its result is then incomplete. With a NULL context, nothing stops a query. */
#pragma once

#include <gio/gio.h>

#define STS_QUERY_ERROR (sts_query_error_quark())
GQuark sts_query_error_quark(void);

typedef enum { STS_QUERY_ERROR_TOO_LARGE, STS_QUERY_ERROR_TOO_LONG } StsQueryError;

/* Any thread may use one. */
typedef struct _StsQueryContext StsQueryContext;

/* @cancellable can be NULL. */
StsQueryContext *sts_query_context_new(GCancellable *cancellable);
void sts_query_context_free(StsQueryContext *self);

GCancellable *sts_query_context_get_cancellable(const StsQueryContext *self);

/* From 0 to 1, and never falling. */
double sts_query_context_get_fraction(StsQueryContext *self);

/* Returns whether to go on. */
gboolean sts_query_context_check(StsQueryContext *self, GError **error);

/* For a query's last line: returns @result, or frees it and fails if the context has stopped. */
#define sts_query_context_finish(self, result, free_func, error) \
  sts_query_context_finish_any(self, result, (GDestroyNotify)(free_func), error)
gpointer sts_query_context_finish_any(StsQueryContext *self, gpointer result, GDestroyNotify free_func,
                                      GError **error);

/* One loop of a query, over @n_steps things. */
typedef struct {
  StsQueryContext *context;
  double start, step;
} StsPass;

/* @share is how much of what remains of a query such a loop usually is. */
StsPass sts_pass_begin(StsQueryContext *context, guint64 n_steps, double share);

/* Tells that @n_done steps are done. Returns whether to go on. */
gboolean sts_pass_reach(const StsPass *self, guint64 n_done);

/* The same for steps too small to be told one by one. */
static inline gboolean sts_pass_tick(const StsPass *self, guint64 n_done) {
  return G_LIKELY(n_done % 65536 != 0) || sts_pass_reach(self, n_done);
}

/* Stops the query, and returns FALSE, if @n_rows rows of @row_size bytes each would not fit in memory. */
gboolean sts_pass_make_room(const StsPass *self, guint64 n_rows, gsize row_size);

/* A pass whose steps do not depend on each other, such as threads, or rows in time order. */
typedef struct {
  gsize part_size;
  /* On any thread: does the steps [first, end) into @part, which starts zeroed. */
  void (*map)(gpointer part, guint32 first, guint32 end, gconstpointer data);
  /* On the query's thread, in the steps' order: takes what a mapped @part holds. Can be NULL. */
  void (*merge)(gpointer part, gpointer data);
} StsMapMerge;

/* Uses all cores if @n_events, about how many the steps read, are worth it. The parts are the same on any
 * number of cores, and so is the answer. */
void sts_query_context_map(StsQueryContext *self, guint32 n_steps, guint64 n_events, double share,
                           const StsMapMerge *how, gpointer data);

/* For queries that follow each thread's waits through the others, whose steps can be as many as threads times
 * events. Past a number in proportion to the events, the query is stopped. */
typedef struct {
  StsQueryContext *context;
  guint64 n_spent, n_allowed, next_check;
} StsStepBudget;

StsStepBudget sts_step_budget_begin(StsQueryContext *context, guint64 n_events);
gboolean sts_step_budget_check(StsStepBudget *self);

/* Returns whether to go on. */
static inline gboolean sts_step_budget_spend(StsStepBudget *self, guint n_steps) {
  self->n_spent += n_steps;
  return G_LIKELY(self->n_spent < self->next_check) || sts_step_budget_check(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsQueryContext, sts_query_context_free)
