#include "sts-outlier-choice.h"

#include "sts-hitches.h"
#include "sts-spans.h"
#include "sts-task-stats.h"

typedef struct {
  guint32 row;
  double loss;
} Candidate;

/* Such as the mark on what a flight recorder has caught. */
static gboolean is_recorders(const StsCapture *capture, StsElement element) {
  return element.kind == STS_ELEMENT_MARKER &&
         g_str_equal(sts_capture_string(capture, sts_capture_track(capture, element.owner)->provider),
                     STS_CAUGHT_PROVIDER) &&
         g_str_equal(sts_capture_string(capture, sts_element_items(capture, element)->name[element.row]),
                     STS_CAUGHT_NAME);
}

/* What the slow instances take beyond the median. A runtime's or a driver's threads are uneven by nature. */
static double weigh(const StsCapture *capture, const StsSpanStats *stats) {
  double loss = 0;

  for (guint i = 0; i < stats->instances->len; i++) {
    const StsSpanInstance *instance = &g_array_index(stats->instances, StsSpanInstance, i);
    const StsThread *thread = sts_capture_thread(capture, sts_element_thread(capture, instance->element));
    double weight = thread->is_interactive ? 4 : thread->is_housekeeper ? 0.01 : 1;

    if (sts_span_stats_is_slow(stats, instance) && !is_recorders(capture, instance->element) &&
        !(instance->element.kind == STS_ELEMENT_TASK && sts_task_draws_frames(capture, instance->element)))
      loss +=
          weight * (double)(instance->measures[STS_MEASURE_DURATION] - stats->median[STS_MEASURE_DURATION]);
  }
  return loss;
}

/* With no slow instance anywhere, the first row, which has the most time. */
static Candidate find_candidate(const StsResultTable *table) {
  Candidate best = {0};

  for (guint32 row = 0; row < table->n_rows; row++) {
    double loss = weigh(table->capture, sts_span_stats_get(table, row));
    if (loss > best.loss)
      best = (Candidate){row, loss};
  }
  return best;
}

static StsResultTable *pick(StsResultTable *table, Candidate candidate) {
  return sts_result_table_pick(table, g_memdup2(&candidate.row, sizeof candidate.row), MIN(table->n_rows, 1));
}

StsResultTable *sts_outliers_choose_among(StsResultTable *loops, StsResultTable *spans) {
  enum { SPAN_HANDICAP = 2 }; /* so that a span round the same hitch does not displace the tasks */
  Candidate loop = find_candidate(loops), span = find_candidate(spans);

  return loops->n_rows == 0 || span.loss > loop.loss * SPAN_HANDICAP ? pick(spans, span) : pick(loops, loop);
}

StsResultTable *sts_outliers_choose(StsSelection *selection, StsQueryContext *context, GError **error) {
  if (selection->filter->values[STS_FACET_MARKER])
    return sts_span_stats_new(selection, context, error);
  g_autoptr(StsResultTable) loops = sts_loop_stats_new(selection, context, error);
  if (!loops || selection->filter->values[STS_FACET_TASK])
    return g_steal_pointer(&loops);
  g_autoptr(StsResultTable) spans = sts_span_stats_new(selection, context, error);
  return spans ? sts_outliers_choose_among(loops, spans) : NULL;
}
