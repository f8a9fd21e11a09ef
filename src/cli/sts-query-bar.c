#include "sts-query-bar.h"

#include <glib/gi18n.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

/* A query's threads are all busy, so another draws. */
static struct {
  StsQueryContext *context; /* NULL while there is no bar */
  pthread_t thread;

  pthread_mutex_t lock; /* over the rest, and over standard error */
  pthread_cond_t stopped;
  gboolean is_stopped, is_shown;
} bar = {.lock = PTHREAD_MUTEX_INITIALIZER, .stopped = PTHREAD_COND_INITIALIZER};

void sts_draw_progress(const char *label, double fraction) {
  enum { WIDTH = 30 };
  g_autofree char *done = g_strnfill((gsize)(MIN(fraction, 1) * WIDTH), '#');

  (void)fprintf(stderr, "\r%s [%-*s] %3.0f%%", label, WIDTH, done, 100 * fraction);
}

void sts_erase_progress(void) {
  (void)fputs("\r\033[K", stderr);
}

static void hide(void) {
  if (bar.is_shown)
    sts_erase_progress();
  bar.is_shown = FALSE;
}

/* With the lock held. Returns whether to go on. */
static gboolean wait_for(gint64 microseconds) {
  gint64 end = g_get_real_time() + microseconds;
  struct timespec until = {end / G_USEC_PER_SEC, end % G_USEC_PER_SEC * 1000};

  while (!bar.is_stopped && pthread_cond_timedwait(&bar.stopped, &bar.lock, &until) == 0)
    continue;
  return !bar.is_stopped;
}

static void *keep_drawing(void *context) {
  enum { INTERVAL_US = 100000 };

  pthread_mutex_lock(&bar.lock);
  for (gint64 delay = G_USEC_PER_SEC; wait_for(delay); delay = INTERVAL_US) {
    double fraction = sts_query_context_get_fraction(context);

    /* Some commands ask no query. */
    if (fraction > 0)
      sts_draw_progress(_("Working"), fraction);
    bar.is_shown |= fraction > 0;
  }
  hide();
  pthread_mutex_unlock(&bar.lock);
  return NULL;
}

void sts_query_bar_start(StsQueryContext *context) {
  bar.is_stopped = FALSE;
  if (isatty(STDERR_FILENO) && pthread_create(&bar.thread, NULL, keep_drawing, context) == 0)
    bar.context = context;
}

void sts_query_bar_stop(void) {
  if (!bar.context)
    return;
  pthread_mutex_lock(&bar.lock);
  bar.is_stopped = TRUE;
  pthread_mutex_unlock(&bar.lock);
  pthread_cond_signal(&bar.stopped);
  pthread_join(bar.thread, NULL);
  bar.context = NULL;
}

void sts_query_bar_interrupt(const char *line) {
  pthread_mutex_lock(&bar.lock);
  hide();
  (void)fputs(line, stderr);
  pthread_mutex_unlock(&bar.lock);
}
