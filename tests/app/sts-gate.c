#include "sts-gate.h"

#include <pthread.h>

#include "sts-loader.h"
#include "sts-query-context.h"

static gint is_closed, n_held, are_files_huge, are_checks_held;
static guint n_loads;

void gate_set_closed(gboolean closed) {
  g_atomic_int_set(&is_closed, closed);
}

guint gate_count_held(void) {
  return g_atomic_int_get(&is_closed) ? g_atomic_int_get(&n_held) : 0;
}

void gate_set_files_huge(gboolean huge) {
  g_atomic_int_set(&are_files_huge, huge);
}

void gate_hold_checks(gboolean held) {
  g_atomic_int_set(&are_checks_held, held);
}

guint gate_count_loads(void) {
  return n_loads;
}

/* The linker's --wrap sends the program's calls here. */
StsPass begin_pass(StsQueryContext *context, guint64 n_steps, double share) __asm__("__real_sts_pass_begin");
StsPass wait_and_begin_pass(StsQueryContext *context, guint64 n_steps,
                            double share) __asm__("__wrap_sts_pass_begin");
void detach(GBytes *bytes, GCancellable *cancellable) __asm__("__real_sts_mapping_detach");
void detach_unless_huge(GBytes *bytes, GCancellable *cancellable) __asm__("__wrap_sts_mapping_detach");
typeof(sts_load_async) start_load __asm__("__real_sts_load_async");
typeof(sts_load_async) count_and_start_load __asm__("__wrap_sts_load_async");
typeof(sts_load_finish) finish_load __asm__("__real_sts_load_finish");
typeof(sts_load_finish) count_and_finish_load __asm__("__wrap_sts_load_finish");

void count_and_start_load(const StsLoadOptions *options, GCancellable *cancellable,
                          GAsyncReadyCallback callback, gpointer data) {
  StsLoadOptions own = *options;

  if (g_atomic_int_get(&are_files_huge))
    own.previewer.min_size = 0;
  n_loads++;
  start_load(&own, cancellable, callback, data);
}

StsCapture *count_and_finish_load(GAsyncResult *result, GError **error) {
  n_loads--;
  return finish_load(result, error);
}

void detach_unless_huge(GBytes *bytes, GCancellable *cancellable) {
  if (!g_atomic_int_get(&are_files_huge))
    detach(bytes, cancellable);
}

static gboolean is_in_thread(const char *wanted) {
  char name[16];

  return pthread_getname_np(pthread_self(), name, sizeof name) == 0 && g_str_equal(name, wanted);
}

/* Checking a native file, as it loads, is made of passes too. */
StsPass wait_and_begin_pass(StsQueryContext *context, guint64 n_steps, double share) {
  GCancellable *query = sts_query_context_get_cancellable(context);
  StsPass pass = begin_pass(context, n_steps, share);

  while (query && g_atomic_int_get(&are_checks_held) && is_in_thread("sts-load") &&
         !g_cancellable_is_cancelled(query))
    g_usleep(1000);
  if (!query || !g_atomic_int_get(&is_closed) || !is_in_thread("sts-query"))
    return pass;
  sts_pass_reach(&pass, (n_steps + 1) / 2);
  g_atomic_int_inc(&n_held);
  while (g_atomic_int_get(&is_closed) && !g_cancellable_is_cancelled(query))
    g_usleep(1000);
  g_atomic_int_add(&n_held, -1);
  return pass;
}
