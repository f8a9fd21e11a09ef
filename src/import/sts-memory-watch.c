#include "sts-memory-watch.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <pthread.h>
#include <stdatomic.h>

#include "sts-load-error.h"
#include "sts-memory.h"

/* Finishing a capture cannot be stopped, and takes up to a third more than reading it did. */
enum { FINISHING_SHARE = 3, RESERVE = 48 << 20, LEAST_REFUSED = 8 << 20, CHECK_INTERVAL_NS = 10000000 };

typedef struct {
  const StsLoadOptions *options;
  GCancellable *cancellable; /* the load's own */
  guint64 used_before;
  guint64 ceiling; /* what it had taken and what was available, when that was last asked; 0 before */
  guint n_checks;
  _Atomic double fraction;

  pthread_mutex_t lock;
  pthread_cond_t finished;
  gboolean is_finished;

  guint64 needed, available; /* when it was stopped; 0 if it was not */
} Watch;

static void note_progress(double fraction, gpointer data) {
  Watch *self = data;

  self->fraction = fraction;
  if (self->options->progress)
    self->options->progress(fraction, self->options->progress_data);
}

static void check(Watch *self) {
  guint64 used = sts_memory_get_used(), taken = used - MIN(used, self->used_before);
  double fraction = self->fraction;

  /* Asking takes many files, so far from the limit it is done less often. */
  if (taken <= LEAST_REFUSED || (++self->n_checks % 10 != 0 && taken + RESERVE < self->ceiling / 4))
    return;
  guint64 available = sts_memory_get_available();
  self->ceiling = taken + available;
  if (available > taken / FINISHING_SHARE + RESERVE)
    return;
  self->available = taken + available;
  self->needed =
      RESERVE + (guint64)((double)taken * (1 + 1.0 / FINISHING_SHARE) / (fraction > 0 ? fraction : 1));
  g_cancellable_cancel(self->cancellable);
}

static void *keep_watch(void *data) {
  Watch *self = data;
  struct timespec next;

  pthread_mutex_lock(&self->lock);
  while (!self->is_finished && self->needed == 0) {
    clock_gettime(CLOCK_REALTIME, &next);
    next.tv_sec += (next.tv_nsec + CHECK_INTERVAL_NS) / STS_SECOND;
    next.tv_nsec = (next.tv_nsec + CHECK_INTERVAL_NS) % STS_SECOND;
    if (pthread_cond_timedwait(&self->finished, &self->lock, &next) != 0)
      check(self);
  }
  pthread_mutex_unlock(&self->lock);
  return NULL;
}

static void refuse(const Watch *self, GError **error) {
  g_autofree char *needed = g_format_size(self->needed), *available = g_format_size(self->available);
  g_autofree char *name = g_filename_display_name(self->options->path), *quoted = g_shell_quote(name);
  g_autofree char *sizes = NULL;
  GStatBuf status;

  if (self->fraction > 0 && g_stat(self->options->path, &status) == 0) {
    g_autofree char *size = g_format_size(status.st_size);
    sizes = g_strdup_printf(_("This capture of %s needs about %s of memory, and %s is free."), size, needed,
                            available);
  } else {
    sizes = g_strdup_printf(_("This capture needs more than the %s of memory that is free."), available);
  }
  g_set_error(
      error, STS_LOAD_ERROR, STS_LOAD_ERROR_TOO_LARGE,
      /* Translators: the first %s is the sentence with the sizes, the second a file's name. */
      _("%s Cut out a range, which takes little memory: “stallscope-cli convert %s --from +0 --to +10 -o "
        "part.stallscope”. Without --from and --to, that gives a file which opens at any size."),
      sizes, quoted);
}

static void pass_on_cancelling(GCancellable *outer, gpointer inner) {
  g_cancellable_cancel(inner);
}

StsCapture *sts_memory_watch_load(StsLoadFunc load, const StsLoadOptions *options, GCancellable *cancellable,
                                  GError **error) {
  g_autoptr(GCancellable) own = g_cancellable_new();
  gulong handler =
      cancellable ? g_cancellable_connect(cancellable, G_CALLBACK(pass_on_cancelling), own, NULL) : 0;
  Watch self = {options, own, sts_memory_get_used(), .lock = PTHREAD_MUTEX_INITIALIZER,
                .finished = PTHREAD_COND_INITIALIZER};
  StsLoadOptions watched = *options;
  pthread_t thread;

  watched.progress = note_progress;
  watched.progress_data = &self;
  gboolean is_watched = pthread_create(&thread, NULL, keep_watch, &self) == 0;
  StsCapture *capture = load(&watched, own, error);

  pthread_mutex_lock(&self.lock);
  self.is_finished = TRUE;
  pthread_cond_signal(&self.finished);
  pthread_mutex_unlock(&self.lock);
  if (is_watched)
    pthread_join(thread, NULL);
  g_cancellable_disconnect(cancellable, handler);
  if (!capture && self.needed > 0) {
    g_clear_error(error);
    refuse(&self, error);
  }
  return capture;
}
