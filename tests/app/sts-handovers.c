/* ThreadSanitizer cannot see into GLib, whose locks are futexes. The linker's --wrap sends the program's
 * calls here, and each tells it of the order that GLib promises, and of no more. */
#include "sts-capture.h"

/* What a thread did before it released an address happens before what follows an acquire of it. */
void acquire(void *address) __asm__("__tsan_acquire");
void release(void *address) __asm__("__tsan_release");

#define WRAP(function) \
  typeof(function) real_##function __asm__("__real_" #function); \
  typeof(function) wrap_##function __asm__("__wrap_" #function)

/* Locks. */

WRAP(g_mutex_lock);
void wrap_g_mutex_lock(GMutex *mutex) {
  real_g_mutex_lock(mutex);
  acquire(mutex);
}

WRAP(g_mutex_unlock);
void wrap_g_mutex_unlock(GMutex *mutex) {
  release(mutex);
  real_g_mutex_unlock(mutex);
}

WRAP(g_once_init_enter);
gboolean wrap_g_once_init_enter(volatile void *location) {
  gboolean is_first = real_g_once_init_enter(location);

  acquire((void *)location);
  return is_first;
}

WRAP(g_once_init_leave);
void wrap_g_once_init_leave(volatile void *location, gsize result) {
  release((void *)location);
  real_g_once_init_leave(location, result);
}

typedef struct {
  GOnce *once;
  GThreadFunc func;
  gpointer data;
} Once;

static gpointer run_once(gpointer data) {
  const Once *call = data;
  gpointer result = call->func(call->data);

  release((void *)&call->once->status);
  return result;
}

WRAP(g_once_impl);
gpointer wrap_g_once_impl(GOnce *once, GThreadFunc func, gpointer data) {
  gpointer result = real_g_once_impl(once, run_once, &(Once){once, func, data});

  acquire((void *)&once->status);
  return result;
}

/* Tasks and pools. */

static void finish_task(GObject *source, GAsyncResult *task, gpointer data) {
  acquire(task);
  ((GAsyncReadyCallback)g_object_get_data(G_OBJECT(task), "callback"))(source, task, data);
}

WRAP(g_task_new);
GTask *wrap_g_task_new(gpointer source, GCancellable *cancellable, GAsyncReadyCallback callback,
                       gpointer data) {
  GTask *task = real_g_task_new(source, cancellable, finish_task, data);

  g_object_set_data(G_OBJECT(task), "callback", callback);
  return task;
}

static void run_task(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  acquire(task);
  ((GTaskThreadFunc)g_object_get_data(G_OBJECT(task), "func"))(task, source, data, cancellable);
  release(task);
}

WRAP(g_task_run_in_thread);
void wrap_g_task_run_in_thread(GTask *task, GTaskThreadFunc func) {
  g_object_set_data(G_OBJECT(task), "func", func);
  release(task);
  real_g_task_run_in_thread(task, run_task);
}

WRAP(g_task_return_boolean);
void wrap_g_task_return_boolean(GTask *task, gboolean result) {
  release(task);
  real_g_task_return_boolean(task, result);
}

WRAP(g_task_return_pointer);
void wrap_g_task_return_pointer(GTask *task, gpointer result, GDestroyNotify destroy) {
  release(task);
  real_g_task_return_pointer(task, result, destroy);
}

WRAP(g_task_return_error);
void wrap_g_task_return_error(GTask *task, GError *error) {
  release(task);
  real_g_task_return_error(task, error);
}

static void run_pooled(gpointer item, gpointer func) {
  acquire(item);
  ((GFunc)func)(item, NULL);
}

WRAP(g_thread_pool_new);
GThreadPool *wrap_g_thread_pool_new(GFunc func, gpointer data, gint max_threads, gboolean exclusive,
                                    GError **error) {
  g_assert_null(data);
  return real_g_thread_pool_new(run_pooled, func, max_threads, exclusive, error);
}

WRAP(g_thread_pool_push);
gboolean wrap_g_thread_pool_push(GThreadPool *pool, gpointer item, GError **error) {
  release(item);
  return real_g_thread_pool_push(pool, item, error);
}

/* The last reference. */

static _Thread_local GDestroyNotify clear_func;

static void clear_box(gpointer box) {
  acquire(box);
  clear_func(box);
}

WRAP(g_atomic_rc_box_release_full);
void wrap_g_atomic_rc_box_release_full(gpointer box, GDestroyNotify clear) {
  release(box);
  clear_func = clear;
  real_g_atomic_rc_box_release_full(box, clear_box);
}

WRAP(g_object_unref);
void wrap_g_object_unref(gpointer object) {
  release(object);
  real_g_object_unref(object);
}

static void on_disposed(gpointer unused, GObject *object) {
  acquire(object);
}

WRAP(sts_capture_new);
StsCapture *wrap_sts_capture_new(void) {
  StsCapture *capture = real_sts_capture_new();

  g_object_weak_ref(G_OBJECT(capture), on_disposed, NULL);
  return capture;
}
