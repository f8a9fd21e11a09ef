#include "sts-answers.h"

#include <pthread.h>

#include "sts-order.h"

struct _StsAnswers {
  const StsCapture *capture;
  pthread_mutex_t lock; /* over the survey */
  int is_surveyed;      /* atomic */

  /* For each thread; NULL until they are needed. */
  GArray **given; /* the StsTimes at which it answered, in order; NULL if it never did */
  StsTime *usual; /* the median of its own waits for an answer */
};

StsAnswers *sts_answers_new(const StsCapture *capture) {
  return g_memdup2(&(StsAnswers){capture, PTHREAD_MUTEX_INITIALIZER}, sizeof(StsAnswers));
}

void sts_answers_free(StsAnswers *self) {
  for (StsThreadId id = 0; self->given && id < self->capture->threads->len; id++)
    g_clear_pointer(&self->given[id], g_array_unref);
  g_free(self->given);
  g_free(self->usual);
  g_free(self);
}

static void survey_asker(StsAnswers *self, const StsThread *thread) {
  const StsRuns *runs = &thread->runs;
  g_autofree StsTime *times = g_new(StsTime, runs->table.n_rows);
  guint32 n_times = 0;

  for (guint32 row = 0; row < runs->table.n_rows; row++) {
    if (!sts_runs_have_wait_flag(runs, row, STS_WAIT_ASKS))
      continue;
    StsRange waiting = sts_thread_waiting(thread, row);
    times[n_times++] = sts_range_length(waiting);
    if (!sts_is_thread(runs->readier[row]))
      continue;
    GArray **given = &self->given[runs->readier[row]];
    *given = *given ? *given : g_array_new(FALSE, FALSE, sizeof(StsTime));
    g_array_append_val(*given, waiting.end);
  }
  self->usual[thread->channel.index] = sts_percentile(times, n_times, 50);
}

static void survey(StsAnswers *self) {
  const StsCapture *capture = self->capture;

  self->given = g_new0(GArray *, capture->threads->len);
  self->usual = g_new0(StsTime, capture->threads->len);
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (sts_capture_thread(capture, id)->runs.wait_flags)
      survey_asker(self, sts_capture_thread(capture, id));
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (self->given[id])
      g_array_sort(self->given[id], sts_compare_times);
}

static void survey_once(StsAnswers *self) {
  pthread_mutex_lock(&self->lock);
  if (!self->given)
    survey(self);
  g_atomic_int_set(&self->is_surveyed, TRUE);
  pthread_mutex_unlock(&self->lock);
}

/* A server answers whom it has worked for as soon as it has, and only then turns to the next. */
StsWeight sts_answers_weigh(StsAnswers *self, StsElement stall, StsThreadId server) {
  enum { OUTLIER_FACTOR = 4, MAX_RETRIES = 64 };
  const StsThread *thread = sts_capture_thread(self->capture, stall.owner);
  StsRange waiting = sts_thread_waiting(thread, stall.row);

  if (!g_atomic_int_get(&self->is_surveyed))
    survey_once(self);
  for (guint32 row = stall.row + 1; row < MIN(thread->runs.table.n_rows, stall.row + MAX_RETRIES) &&
                                    sts_runs_have_wait_flag(&thread->runs, row, STS_WAIT_RETRY);
       row++)
    waiting.end = sts_thread_waiting(thread, row).end;

  const GArray *given = self->given[server];
  guint32 next = given ? sts_times_search((const StsTime *)given->data, 0, given->len,
                                          waiting.start + sts_range_length(waiting) / 2)
                       : 0;
  if (given && next < given->len && g_array_index(given, StsTime, next) < waiting.end)
    return STS_WEIGHT_BEHIND;
  return sts_range_length(waiting) / OUTLIER_FACTOR > self->usual[stall.owner] ? STS_WEIGHT_UNUSUAL
                                                                               : STS_WEIGHT_ASKED;
}
