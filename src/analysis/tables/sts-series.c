#include "sts-series.h"

#include <glib/gi18n.h>

#include "sts-order.h"
#include "sts-outlier-choice.h"
#include "sts-task-stats.h"

enum { MIN_FRAMES = 3, MIN_INSTANCES = 5 };

static gboolean is_of_main_thread(const StsCapture *capture, const StsSpanStats *stats) {
  StsElement first = g_array_index(stats->instances, StsSpanInstance, 0).element;

  return sts_capture_thread(capture, sts_element_thread(capture, first))->kind == STS_KIND_MAIN;
}

/* A frame begins on the main thread, also where another one draws it. */
static const StsSpanStats *find_frames(const StsResultTable *spans) {
  const StsSpanStats *best = NULL;

  for (guint32 row = 0; row < spans->n_rows; row++) {
    const StsSpanStats *stats = sts_span_stats_get(spans, row);

    if (stats->is_frame && stats->instances->len >= MIN_FRAMES &&
        (!best || (is_of_main_thread(spans->capture, stats) && !is_of_main_thread(spans->capture, best))))
      best = stats;
  }
  return best;
}

/* In a program's own trace events, spans on a track of their own tell of states, and not of work. */
static gboolean is_asynchronous(const StsCapture *capture, const StsSpanStats *stats) {
  StsElement first = g_array_index(stats->instances, StsSpanInstance, 0).element;

  return !sts_capture_has_scheduling(capture) && first.kind == STS_ELEMENT_MARKER &&
         sts_capture_track(capture, first.owner)->series != STS_NO_STRING;
}

/* A collector's or a compiler's tasks are uneven by nature, and are not the program's work. */
static gboolean is_housekeeping(const StsCapture *capture, const StsSpanStats *stats) {
  for (guint i = 0; i < stats->instances->len; i++) {
    StsElement element = g_array_index(stats->instances, StsSpanInstance, i).element;
    if (element.kind != STS_ELEMENT_TASK || !sts_capture_thread(capture, element.owner)->is_housekeeper)
      return FALSE;
  }
  return TRUE;
}

static double sum_durations(const StsSpanStats *stats) {
  double sum = 0;

  for (guint i = 0; i < stats->instances->len; i++)
    sum += (double)g_array_index(stats->instances, StsSpanInstance, i).measures[STS_MEASURE_DURATION];
  return sum;
}

/* Rows come by their total time. A loop that housekeeping dwarfs is most likely a chore of the runtime too.
 */
static const StsSpanStats *find_repeated(const StsResultTable *table) {
  enum { DWARFED = 50 };
  double least = 0;

  for (guint32 row = 0; row < table->n_rows; row++) {
    const StsSpanStats *stats = sts_span_stats_get(table, sts_result_table_source_row(table, row));

    if (stats->instances->len < MIN_INSTANCES || is_asynchronous(table->capture, stats))
      continue;
    if (!is_housekeeping(table->capture, stats))
      return sum_durations(stats) >= least ? stats : NULL;
    least = MAX(least, sum_durations(stats) / DWARFED);
  }
  return NULL;
}

static const StsSpanStats *find_main_work(StsResultTable *loops, StsResultTable *spans) {
  g_autoptr(StsResultTable) uneven = sts_outliers_choose_among(loops, spans);
  const StsSpanStats *stats = find_repeated(uneven);

  stats = stats ? stats : find_repeated(loops);
  return stats ? stats : find_repeated(spans);
}

static StsTime find_refresh(const StsSeries *self) {
  static const int rates[] = {60, 120, 90, 144, 75, 165, 240, 50, 30}; /* in Hz */
  enum { TOLERANCE_PERCENT = 3, SPREAD_PERCENT = 10 };
  g_autofree StsTime *intervals = g_new(StsTime, self->n_instances - 1);

  for (guint32 i = 1; i < self->n_instances; i++)
    intervals[i - 1] = sts_series_get(self, i)->start - sts_series_get(self, i - 1)->start;
  StsTime usual = sts_percentile(intervals, self->n_instances - 1, 50);
  /* Frames that are not paced can have any median. */
  StsTime spread = sts_percentile(intervals, self->n_instances - 1, 60) -
                   sts_percentile(intervals, self->n_instances - 1, 30);
  for (guint i = 0; i < G_N_ELEMENTS(rates) && spread <= usual / 100 * SPREAD_PERCENT; i++) {
    StsTime refresh = STS_SECOND / rates[i];

    if (ABS(usual - refresh) <= refresh / 100 * TOLERANCE_PERCENT)
      return refresh;
  }
  return STS_SECOND / rates[0];
}

static double get_duration(gconstpointer series, guint32 index) {
  return (double)sts_series_get(series, index)->measures[STS_MEASURE_DURATION];
}

static void measure(StsSeries *self) {
  StsTime median = self->stats->median[STS_MEASURE_DURATION];

  self->n_instances = self->stats->instances->len;
  self->kind = self->stats->is_frame                                       ? STS_SERIES_FRAMES
               : sts_series_get(self, 0)->element.kind == STS_ELEMENT_TASK ? STS_SERIES_TASKS
                                                                           : STS_SERIES_SPANS;
  self->budget = self->stats->is_frame ? find_refresh(self) : median + MAX(median, self->stats->least_excess);
  for (guint32 i = 0; i < self->n_instances; i++)
    self->n_slow += sts_series_is_slow(self, i);
  sts_peaks_init(&self->longest, get_duration, self, self->n_instances);
}

StsSeries *sts_series_new(StsCapture *capture, guint32 program, StsQueryContext *context, GError **error) {
  g_autoptr(StsFilter) filter = sts_filter_new();

  filter->program = program;
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, context, error);
  g_autoptr(StsResultTable) spans = selection ? sts_span_stats_new(selection, context, error) : NULL;
  if (!spans)
    return NULL;
  const StsSpanStats *stats = find_frames(spans);
  g_autoptr(StsResultTable) loops = stats ? NULL : sts_loop_stats_new(selection, context, error);
  if (!stats && !loops)
    return NULL;
  stats = stats ? stats : find_main_work(loops, spans);

  StsSeries *self = g_atomic_rc_box_new0(StsSeries);
  self->capture = g_object_ref(capture);
  if (stats) {
    self->kept = *stats;
    self->stats = &self->kept;
    g_array_ref(self->kept.instances);
    measure(self);
  }
  return sts_query_context_finish(context, self, sts_series_unref, error);
}

StsSeries *sts_series_ref(StsSeries *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  StsSeries *self = data;

  sts_peaks_clear(&self->longest);
  g_clear_pointer(&self->kept.instances, g_array_unref);
  g_object_unref(self->capture);
}

void sts_series_unref(StsSeries *self) {
  g_atomic_rc_box_release_full(self, clear);
}

guint32 sts_series_search(const StsSeries *self, StsTime time) {
  guint32 low = 0, high = self->n_instances;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;
    if (sts_series_get(self, middle)->start < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

guint32 sts_series_find(const StsSeries *self, StsElement element) {
  if (self->n_instances == 0 || !sts_element_is_span(element))
    return STS_NO_ROW;
  StsTime start = sts_element_range(self->capture, element).start;
  for (guint32 i = sts_series_search(self, start);
       i < self->n_instances && sts_series_get(self, i)->start == start; i++)
    if (sts_element_equal(sts_series_get(self, i)->element, element))
      return i;
  return STS_NO_ROW;
}

static gboolean has_slow(const StsSeries *self, guint32 first, guint32 end) {
  return first < end && sts_series_is_slow(self, sts_series_find_longest(self, first, end));
}

guint32 sts_series_find_slow(const StsSeries *self, gint64 from, int direction) {
  guint32 low = direction > 0 ? MAX(from, 0) : 0;
  guint32 high = direction > 0 ? self->n_instances : MIN(from + 1, self->n_instances);

  if (!has_slow(self, low, high))
    return STS_NO_ROW;
  while (high - low > 1) {
    guint32 middle = low + (high - low) / 2;

    if (direction > 0 ? has_slow(self, low, middle) : !has_slow(self, middle, high))
      high = middle;
    else
      low = middle;
  }
  return low;
}

typedef struct {
  guint32 first, end, longest;
} Stretch;

static void add_stretch(const StsSeries *self, GArray *stretches, guint32 first, guint32 end) {
  if (first < end)
    g_array_append_vals(stretches, &(Stretch){first, end, sts_series_find_longest(self, first, end)}, 1);
}

guint sts_series_list_longest(const StsSeries *self, guint32 *indexes, guint n_wanted) {
  g_autoptr(GArray) stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
  guint n_listed = 0;

  add_stretch(self, stretches, 0, self->n_instances);
  while (n_listed < n_wanted && stretches->len > 0) {
    guint best = 0;

    for (guint i = 1; i < stretches->len; i++)
      if (get_duration(self, g_array_index(stretches, Stretch, i).longest) >
          get_duration(self, g_array_index(stretches, Stretch, best).longest))
        best = i;
    Stretch taken = g_array_index(stretches, Stretch, best);
    g_array_remove_index(stretches, best);
    indexes[n_listed++] = taken.longest;
    add_stretch(self, stretches, taken.first, taken.longest);
    add_stretch(self, stretches, taken.longest + 1, taken.end);
  }
  return n_listed;
}

char *sts_series_describe(const StsSeries *self) {
  guint n_slow = self->n_slow, n_all = self->n_instances;

  switch (self->kind) {
  case STS_SERIES_FRAMES:
    return n_slow == 0
               ? g_strdup_printf(_("None of %u frames stands out as slow"), n_all)
               : g_strdup_printf(ngettext("%u of %u frames is slow", "%u of %u frames are slow", n_slow),
                                 n_slow, n_all);
  case STS_SERIES_TASKS:
    return n_slow == 0
               ? g_strdup_printf(_("None of %u tasks stands out as slow"), n_all)
               : g_strdup_printf(ngettext("%u of %u tasks is slow", "%u of %u tasks are slow", n_slow),
                                 n_slow, n_all);
  case STS_SERIES_SPANS:
    return n_slow == 0
               ? g_strdup_printf(_("None of %u spans stands out as slow"), n_all)
               : g_strdup_printf(ngettext("%u of %u spans is slow", "%u of %u spans are slow", n_slow),
                                 n_slow, n_all);
  }
  g_assert_not_reached();
}
