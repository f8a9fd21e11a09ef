#include "sts-query.h"

#include <glib/gi18n.h>

#include "sts-workers.h"

enum {
  SLOW_MS = 400,
  WATCH_MS = 100,
  /* A cancelled query takes a while to notice, and a gesture must not pile them up. */
  MAX_RUNNING_IN_SLOT = 2,
};

typedef enum { DELAYED, WAITING, RUNNING } Stage;

typedef struct {
  const StsQueryType *type;
  gpointer owner, job;
  StsQuery *slot; /* NULL for a lasting query; may be gone once it is cancelled */
  GCancellable *cancellable;
  Stage stage;
  guint id;
  gint64 began;
  StsQueryContext *context;
  GError *error;
} Work;

static GQueue works;
static GHookList watchers;
static guint watch_source;
static gint n_unfreed;

/* Freeing. */

typedef struct {
  gpointer data;
  GDestroyNotify free_func;
} Garbage;

static void free_garbage(gpointer data, gpointer unused) {
  g_autofree Garbage *garbage = data;

  garbage->free_func(garbage->data);
  g_atomic_int_add(&n_unfreed, -1);
}

void sts_free_later(gpointer data, GDestroyNotify free_func) {
  static GThreadPool *pool;

  if (!data)
    return;
  if (!pool)
    pool = g_thread_pool_new(free_garbage, NULL, 1, FALSE, NULL);
  g_atomic_int_inc(&n_unfreed);
  g_thread_pool_push(pool, g_memdup2(&(Garbage){data, free_func}, sizeof(Garbage)), NULL);
}

static void work_free(gpointer data) {
  Work *work = data;

  work->type->clear(work->job);
  g_object_unref(work->cancellable);
  sts_query_context_free(work->context);
  g_clear_error(&work->error);
  g_free(work->job);
  g_free(work);
}

/* Watching. */

static gboolean is_slow(const Work *work) {
  return work->type->activity && !g_cancellable_is_cancelled(work->cancellable) &&
         g_get_monotonic_time() - work->began > SLOW_MS * G_TIME_SPAN_MILLISECOND;
}

static gboolean tell_watchers(gpointer unused) {
  if (watchers.is_setup)
    g_hook_list_invoke(&watchers, FALSE);
  if (works.length == 0)
    watch_source = 0;
  return works.length > 0;
}

static void forget_watcher(gpointer hook, GObject *object) {
  g_hook_destroy_link(&watchers, hook);
}

void sts_query_watch(gpointer object, GCallback callback) {
  if (!watchers.is_setup)
    g_hook_list_init(&watchers, sizeof(GHook));

  GHook *hook = g_hook_alloc(&watchers);
  hook->func = callback;
  hook->data = object;
  g_hook_append(&watchers, hook);
  g_object_weak_ref(object, forget_watcher, hook);
}

gboolean sts_query_is_slow(const StsQuery *self) {
  for (const GList *item = works.head; item; item = item->next)
    if (((Work *)item->data)->slot == self && is_slow(item->data))
      return TRUE;
  return FALSE;
}

GArray *sts_query_list_slow(void) {
  GArray *slow = g_array_new(FALSE, FALSE, sizeof(StsSlowQuery));

  for (const GList *item = works.head; item; item = item->next) {
    const Work *work = item->data;
    if (is_slow(work))
      g_array_append_vals(slow,
                          &(StsSlowQuery){work->id, work->owner, _(work->type->activity),
                                          sts_query_context_get_fraction(work->context)},
                          1);
  }
  return slow;
}

guint sts_query_count_unfinished(void) {
  return works.length + g_atomic_int_get(&n_unfreed);
}

/* Running. */

static gpointer run_in_thread(gpointer data) {
  g_autoptr(GTask) task = data;
  Work *work = g_task_get_task_data(task);

  sts_workers_name_thread("sts-query");
  if (work->type->activity)
    sts_workers_give_way();
  if (!g_cancellable_is_cancelled(work->cancellable))
    work->type->run(work->job, work->context, &work->error);
  g_task_return_boolean(task, TRUE);
  return NULL;
}

static void run_waiting(void);

static void on_ended(GObject *source, GAsyncResult *result, gpointer data) {
  Work *work = data;

  g_queue_remove(&works, work);
  if (!g_cancellable_is_cancelled(work->cancellable)) {
    if (work->slot)
      g_clear_object(&work->slot->cancellable);
    if (!work->error)
      work->type->finish(work->owner, work->job);
    else if (work->type->stopped)
      work->type->stopped(work->owner, work->error->message);
  }
  if (!work->slot) {
    g_object_unref(work->owner);
    g_application_release(g_application_get_default());
  }
  sts_free_later(work, work_free);
  run_waiting();
}

static gboolean has_room(const Work *work) {
  guint n_running = 0;

  for (const GList *item = works.head; item && work->slot; item = item->next)
    n_running += ((Work *)item->data)->slot == work->slot && ((Work *)item->data)->stage == RUNNING;
  return n_running < MAX_RUNNING_IN_SLOT;
}

static void run_waiting(void) {
  for (const GList *item = works.head; item; item = item->next) {
    Work *work = item->data;

    if (work->stage != WAITING || !(g_cancellable_is_cancelled(work->cancellable) || has_room(work)))
      continue;
    GTask *task = g_task_new(NULL, NULL, on_ended, work);
    work->stage = RUNNING;
    g_task_set_task_data(task, work, NULL);
    g_thread_unref(g_thread_new(NULL, run_in_thread, task));
  }
}

static void end_delay(gpointer data) {
  ((Work *)data)->stage = WAITING;
  run_waiting();
}

static void add_work(StsQuery *slot, const StsQueryType *type, gpointer owner, gconstpointer job,
                     guint delay_ms) {
  static guint last_id;
  Work *work = g_new(Work, 1);

  *work = (Work){type,    owner,     g_memdup2(job, type->job_size), slot, g_cancellable_new(),
                 DELAYED, ++last_id, g_get_monotonic_time()};
  work->context = sts_query_context_new(work->cancellable);
  if (slot)
    slot->cancellable = g_object_ref(work->cancellable);
  g_queue_push_tail(&works, work);
  if (!watch_source)
    watch_source = g_timeout_add(WATCH_MS, tell_watchers, NULL);
  if (delay_ms > 0)
    g_timeout_add_once(delay_ms, end_delay, work);
  else
    end_delay(work);
}

void sts_query_start_later(StsQuery *self, const StsQueryType *type, gpointer owner, gconstpointer job,
                           guint delay_ms) {
  sts_query_cancel(self);
  add_work(self, type, owner, job, delay_ms);
}

void sts_query_start(StsQuery *self, const StsQueryType *type, gpointer owner, gconstpointer job) {
  sts_query_start_later(self, type, owner, job, 0);
}

void sts_query_start_lasting(const StsQueryType *type, gpointer owner, gconstpointer job) {
  g_application_hold(g_application_get_default());
  add_work(NULL, type, g_object_ref(owner), job, 0);
}

void sts_query_cancel(StsQuery *self) {
  g_cancellable_cancel(self->cancellable);
  g_clear_object(&self->cancellable);
}

void sts_query_stop(guint id) {
  for (const GList *item = works.head; item; item = item->next) {
    Work *work = item->data;

    if (work->id != id || g_cancellable_is_cancelled(work->cancellable))
      continue;
    g_cancellable_cancel(work->cancellable);
    if (work->slot)
      sts_query_cancel(work->slot);
    if (work->type->stopped)
      work->type->stopped(work->owner, NULL);
    return;
  }
}
