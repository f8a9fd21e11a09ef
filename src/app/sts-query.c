#include "sts-query.h"

typedef struct {
  const StsQueryType *type;
  gpointer owner, job;
} Work;

static guint n_unfinished;

static void work_free(gpointer data) {
  Work *work = data;

  work->type->clear(work->job);
  g_free(work->job);
  g_free(work);
}

static void run_in_thread(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Work *work = data;

  if (!g_cancellable_is_cancelled(cancellable))
    work->type->run(work->job, cancellable);
  g_task_return_boolean(task, TRUE);
}

static void finish(GObject *source, GAsyncResult *result, gpointer data) {
  Work *work = g_task_get_task_data(G_TASK(result));

  /* A cancelled task gives FALSE, however far it got. */
  if (g_task_propagate_boolean(G_TASK(result), NULL))
    work->type->finish(work->owner, work->job);
  n_unfinished--;
}

static void run_task(gpointer data) {
  g_autoptr(GTask) task = data;

  g_task_run_in_thread(task, run_in_thread);
}

void sts_query_start_later(StsQuery *self, const StsQueryType *type, gpointer owner, gconstpointer job,
                           guint delay_ms) {
  sts_query_cancel(self);
  self->cancellable = g_cancellable_new();
  n_unfinished++;

  GTask *task = g_task_new(NULL, self->cancellable, finish, NULL);
  Work work = {type, owner, g_memdup2(job, type->job_size)};
  g_task_set_task_data(task, g_memdup2(&work, sizeof work), work_free);
  if (delay_ms > 0)
    g_timeout_add_once(delay_ms, run_task, task);
  else
    run_task(task);
}

void sts_query_start(StsQuery *self, const StsQueryType *type, gpointer owner, gconstpointer job) {
  sts_query_start_later(self, type, owner, job, 0);
}

void sts_query_cancel(StsQuery *self) {
  g_cancellable_cancel(self->cancellable);
  g_clear_object(&self->cancellable);
}

guint sts_query_count_unfinished(void) {
  return n_unfinished;
}
