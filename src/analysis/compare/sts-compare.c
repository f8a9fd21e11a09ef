#include "sts-compare.h"

#include <glib/gi18n.h>
#include <math.h>

#include "sts-labels.h"
#include "sts-order.h"
#include "sts-span-stats.h"
#include "sts-spans.h"
#include "sts-sum-label.h"
#include "sts-why.h"

const StsTerm sts_topics[] = {
    [STS_TOPIC_CAUSES] = {"causes", N_("Causes")},
    [STS_TOPIC_SPANS] = {"spans", N_("Spans")},
    [STS_TOPIC_FILES] = {"files", N_("Files")},
    [STS_TOPIC_STACKS] = {"stacks", N_("Stalled Stacks")},
    {0},
};

typedef struct {
  StsTime total, longest_time, p95;
  StsElement longest;
  guint32 n_instances;
  StsThreadId thread; /* whose time was last added */
  gboolean is_sum;    /* of several threads' time */

  /* For the spread: the squares of the instances before the latest, and the latest so far. */
  double squares;
  guint32 latest;
  StsTime latest_time;
} Tally;

/* What rows are matched by, as ids in the comparison's own pool. */
typedef struct {
  StsCauseKind kind;
  StsStringId thread, name, path;
} Key;

typedef struct {
  Key key;
  StsStringId label;
  Tally sides[STS_N_COMPARED];
} Row;

typedef struct {
  StsStrings *names;
  GArray *rows;
  StsIdMap key_halves, row_numbers;
  gboolean has_sums;
  GArray *fields; /* for each column, its place in fields[] */
} Comparison;

/* The counting of one side. */
typedef struct {
  Comparison *comparison;
  StsSelection *selection;
  StsComparedSide side;
  StsWhy *why;
  StsThreadTime *time; /* the selection's */
  StsIdMap rows;       /* from the side's own number for a cause, path or stack */
  guint32 n_instances;
  StsThreadId thread; /* whose time is being counted */
} Counter;

static StsStringId adopt(const Counter *self, StsStringId id) {
  return sts_strings_add(self->comparison->names, sts_capture_string(self->selection->capture, id));
}

/* Takes @label. */
static guint32 find_row(Counter *self, guint32 own_number, Key key, char *label) {
  Comparison *comparison = self->comparison;
  guint32 first = sts_id_map_number(&comparison->key_halves, sts_id_pair(key.kind, key.thread));
  guint32 second = sts_id_map_number(&comparison->key_halves, sts_id_pair(key.name, key.path));
  guint32 row = sts_id_map_number(&comparison->row_numbers, sts_id_pair(first, second));

  if (row == comparison->rows->len)
    g_array_append_vals(comparison->rows, &(Row){key, sts_strings_add(comparison->names, label)}, 1);
  sts_id_map_set(&self->rows, own_number, row);
  g_free(label);
  return row;
}

static Tally *add_time(Counter *self, guint32 row, StsTime time, StsElement element) {
  Tally *tally = &g_array_index(self->comparison->rows, Row, row).sides[self->side];

  if (tally->latest != self->n_instances) {
    tally->squares += (double)tally->latest_time * (double)tally->latest_time;
    tally->latest = self->n_instances;
    tally->latest_time = 0;
  }
  tally->is_sum |= tally->total > 0 && tally->thread != self->thread;
  tally->thread = self->thread;
  self->comparison->has_sums |= tally->is_sum;
  tally->total = sts_add_saturating(tally->total, time);
  tally->latest_time = sts_add_saturating(tally->latest_time, time);
  if (time > tally->longest_time) {
    tally->longest_time = time;
    tally->longest = element;
  }
  return tally;
}

static void on_cause(guint32 number, const StsCause *cause, const StsChainEnd *end, gpointer data) {
  Counter *self = data;
  const StsCapture *capture = self->selection->capture;
  guint32 row = sts_id_map_get(&self->rows, number);

  if (row == STS_NO_ID) {
    const char *thread = sts_capture_thread(capture, cause->thread)->channel.name;
    Key key = {cause->kind, sts_strings_add(self->comparison->names, thread), adopt(self, cause->function),
               adopt(self, cause->path)};
    row = find_row(self, number, key,
                   sts_cause_describe(cause->kind, thread, sts_capture_string(capture, cause->function),
                                      sts_capture_string(capture, cause->path)));
  }
  add_time(self, row, sts_range_length(end->range), end->link.element);
}

static void count_causes(Counter *self, StsThreadId id, StsRange range) {
  sts_why_add(self->why, id, range, on_cause, self);
}

static void count_files(Counter *self, StsThreadId id, StsRange range) {
  const StsCapture *capture = self->selection->capture;
  const StsItems *items = &sts_capture_thread(capture, id)->file_operations;

  for (guint32 level = 0; level < items->n_levels; level++) {
    for (guint32 at = sts_items_search_level(items, level, 0, range.start + 1);
         at < items->level_start[level + 1] && items->start[items->by_level[at]] < range.end; at++) {
      guint32 item = items->by_level[at], row = sts_id_map_get(&self->rows, items->name[item]);
      if (row == STS_NO_ID)
        row = find_row(self, items->name[item], (Key){.path = adopt(self, items->name[item])},
                       sts_label_text(sts_capture_string(capture, items->name[item])));
      add_time(self, row, sts_range_overlap(sts_items_range(items, item), range),
               (StsElement){STS_ELEMENT_FILE_OPERATION, id, item});
    }
  }
}

static guint32 find_stack_row(Counter *self, StsStackId stack) {
  const StsCapture *capture = self->selection->capture;
  guint32 row = sts_id_map_get(&self->rows, stack);

  if (row != STS_NO_ID)
    return row;
  g_autoptr(GString) functions = g_string_new(NULL);
  sts_value_append_plain(capture, sts_value(STS_VALUE_STACK, stack), functions);
  return find_row(self, stack, (Key){.name = sts_strings_add(self->comparison->names, functions->str)},
                  sts_label_stack(capture, stack));
}

static void count_stacks(Counter *self, StsThreadId id, StsRange range) {
  const StsThread *thread = sts_capture_thread(self->selection->capture, id);
  const StsRuns *runs = &thread->runs;
  guint32 row = sts_thread_find_run(thread, range.start);

  for (row += row == STS_NO_ROW; row < runs->table.n_rows && runs->end[row] < range.end; row++) {
    StsTime time = sts_range_overlap(sts_thread_stall(thread, row), range);
    if (time > 0)
      add_time(self, find_stack_row(self, STS_SPARSE_GET(runs, stack, row)), time,
               (StsElement){STS_ELEMENT_STALL, id, row});
  }
}

typedef void (*CountFunc)(Counter *self, StsThreadId thread, StsRange range);

static void count_selected(Counter *self, CountFunc count, StsThreadId id, StsRange range) {
  const StsThreadTime *time = self->time;
  StsIntervalCursor cursor = sts_interval_cursor(time, id);

  sts_interval_cursor_seek(&cursor, range.start);
  for (guint32 row = cursor.row; row < cursor.end && time->start[row] < range.end; row++)
    count(self, id, sts_range_intersect((StsRange){time->start[row], time->end[row]}, range));
}

/* Time that two of the spans share goes to the earlier, and one that lies within another is no instance. */
static void count_instances(Counter *self, CountFunc count, StsThreadId id) {
  const StsSelection *selection = self->selection;
  StsIntervalCursor cursor = sts_interval_cursor(self->time, id);
  g_autoptr(GArray) spans =
      sts_spans_collect(selection->capture, sts_capture_thread(selection->capture, id), selection->range);
  StsTime counted = STS_NO_TIME;

  for (guint i = 0; i < spans->len; i++) {
    const StsNamedRange *span = &g_array_index(spans, StsNamedRange, i);
    StsRange range = {MAX(span->range.start, counted), span->range.end};

    if (!sts_filter_has_span(selection->filter, selection->capture, span->name) ||
        sts_interval_cursor_overlap(&cursor, range) == 0)
      continue;
    self->n_instances++;
    count_selected(self, count, id, range);
    counted = range.end;
  }
}

static void count_tasks(Counter *self, CountFunc count, StsThreadId id) {
  const StsSelection *selection = self->selection;
  const StsItems *tasks = &sts_capture_thread(selection->capture, id)->tasks;
  StsIntervalCursor cursor = sts_interval_cursor(self->time, id);

  for (guint32 row = 0; row < tasks->table.n_rows; row++) {
    if (sts_interval_cursor_overlap(&cursor, sts_items_range(tasks, row)) == 0)
      continue;
    self->n_instances++;
    count_selected(self, count, id, sts_items_range(tasks, row));
  }
}

static void count_threads(Counter *self, CountFunc count, StsQueryContext *context) {
  const StsSelection *selection = self->selection;
  g_autoptr(StsThreadTime) time = self->time = sts_selection_list_time(selection, NULL, context);
  StsPass pass = sts_pass_begin(context, time->n_threads, 0.6);

  for (StsThreadId id = 0; id < time->n_threads && sts_pass_reach(&pass, id); id++) {
    self->thread = id;
    if (selection->filter->values[STS_FACET_MARKER])
      count_instances(self, count, id);
    else if (selection->filter->values[STS_FACET_TASK])
      count_tasks(self, count, id);
    else
      count_selected(self, count, id, selection->range);
  }
}

static void count_spans(Counter *self, StsQueryContext *context) {
  g_autoptr(StsResultTable) table = sts_span_stats_new(self->selection, context, NULL);

  for (guint32 i = 0; table && i < table->n_rows; i++) {
    const StsSpanStats *stats = sts_span_stats_get(table, i);
    guint32 row = find_row(self, i, (Key){.name = adopt(self, stats->name)},
                           sts_label_text(sts_capture_string(table->capture, stats->name)));

    for (self->n_instances = 1; self->n_instances <= stats->instances->len; self->n_instances++) {
      const StsSpanInstance *span = &g_array_index(stats->instances, StsSpanInstance, self->n_instances - 1);
      self->thread = sts_element_thread(table->capture, span->element);
      Tally *tally = add_time(self, row, span->measures[STS_MEASURE_DURATION], span->element);
      tally->n_instances = self->n_instances;
      tally->p95 = stats->p95[STS_MEASURE_DURATION];
    }
  }
  self->n_instances = 0;
}

/* Returns how many instances all of its rows have; 0 where each has its own, or there are none. */
static guint32 count_side(Comparison *comparison, StsComparedSide side, StsSelection *selection,
                          StsTopic topic, StsQueryContext *context) {
  g_autoptr(StsWhy) why = sts_why_new(selection->capture, selection->range, context);
  Counter counter = {comparison, selection, side, why};

  if (topic == STS_TOPIC_SPANS)
    count_spans(&counter, context);
  else
    count_threads(&counter,
                  topic == STS_TOPIC_CAUSES  ? count_causes
                  : topic == STS_TOPIC_FILES ? count_files
                                             : count_stacks,
                  context);
  sts_id_map_clear(&counter.rows);
  return counter.n_instances;
}

static StsTime get_mean(const Tally *tally) {
  return tally->n_instances > 0 ? tally->total / tally->n_instances : 0;
}

static double get_deviation(const Tally *tally) {
  double squares = tally->squares + (double)tally->latest_time * (double)tally->latest_time;
  double mean = (double)tally->total / tally->n_instances;

  return sqrt(MAX((squares - mean * (double)tally->total) / (tally->n_instances - 1), 0));
}

static StsValue judge_spread(const Tally *before, const Tally *after) {
  if (before->n_instances < 2 || after->n_instances < 2)
    return STS_NULL_VALUE;
  return sts_value(STS_VALUE_BOOLEAN, fabs((double)(get_mean(after) - get_mean(before))) <=
                                          MIN(get_deviation(before), get_deviation(after)));
}

#define ONLY(topic) (1U << STS_TOPIC_##topic)
#define ALWAYS G_MAXUINT

static const struct {
  guint topics;
  StsResultColumn column;
} fields[] = {
    {ONLY(CAUSES), {NULL, N_("Cause"), STS_VALUE_TEXT}},
    {ONLY(SPANS), {"name", N_("Span"), STS_VALUE_TEXT}},
    {ONLY(STACKS), {NULL, N_("Stack"), STS_VALUE_TEXT}},
    {ONLY(STACKS), {"functions", NULL, STS_VALUE_TEXT}},
    {ONLY(FILES), {"path", N_("File"), STS_VALUE_TEXT}},
    {ONLY(CAUSES), {"kind", NULL, STS_VALUE_TERM}},
    {ONLY(CAUSES), {"thread", NULL, STS_VALUE_TEXT}},
    {ONLY(CAUSES), {"function", NULL, STS_VALUE_TEXT}},
    {ONLY(CAUSES), {"path", NULL, STS_VALUE_TEXT}},
    {ALWAYS, {"before_ns", N_("Before"), STS_VALUE_DURATION}},
    {ALWAYS, {"after_ns", N_("After"), STS_VALUE_DURATION}},
    {ALWAYS, {"delta_ns", N_("Change"), STS_VALUE_DURATION}},
    {ALWAYS, {"each.before_ns", N_("Each Before"), STS_VALUE_DURATION}},
    {ALWAYS, {"each.after_ns", N_("Each After"), STS_VALUE_DURATION}},
    {ALWAYS, {"each.delta_ns", N_("Each Change"), STS_VALUE_DURATION}},
    {ALWAYS, {"within_spread", N_("Within Spread"), STS_VALUE_BOOLEAN}},
    {ONLY(SPANS), {"count.before", N_("Count Before"), STS_VALUE_COUNT}},
    {ONLY(SPANS), {"count.after", N_("Count After"), STS_VALUE_COUNT}},
    {ONLY(SPANS), {"p95.before_ns", N_("95th Before"), STS_VALUE_DURATION}},
    {ONLY(SPANS), {"p95.after_ns", N_("95th After"), STS_VALUE_DURATION}},
};

static StsValue get_cell(gconstpointer data, guint32 index, guint column) {
  const Comparison *self = data;
  const Row *row = &g_array_index(self->rows, Row, index);
  const Tally *before = &row->sides[STS_BEFORE], *after = &row->sides[STS_AFTER];
  StsValue label = sts_value_text(sts_strings_get(self->names, row->label));
  StsValue name = sts_value_text(sts_strings_get(self->names, row->key.name));
  StsValue path = sts_value_text(sts_strings_get(self->names, row->key.path));
  const StsValue cells[G_N_ELEMENTS(fields)] = {
      label,
      name,
      label,
      name,
      path,
      sts_value_term(&sts_cause_kinds[row->key.kind]),
      sts_value_text(sts_strings_get(self->names, row->key.thread)),
      name,
      path,
      sts_value(STS_VALUE_DURATION, before->total),
      sts_value(STS_VALUE_DURATION, after->total),
      sts_value(STS_VALUE_DURATION, after->total - before->total),
      sts_value_if(before->n_instances > 0, STS_VALUE_DURATION, get_mean(before)),
      sts_value_if(after->n_instances > 0, STS_VALUE_DURATION, get_mean(after)),
      sts_value_if(before->n_instances > 0 && after->n_instances > 0, STS_VALUE_DURATION,
                   get_mean(after) - get_mean(before)),
      judge_spread(before, after),
      sts_value(STS_VALUE_COUNT, before->n_instances),
      sts_value(STS_VALUE_COUNT, after->n_instances),
      sts_value_if(before->n_instances > 0, STS_VALUE_DURATION, before->p95),
      sts_value_if(after->n_instances > 0, STS_VALUE_DURATION, after->p95),
  };

  return cells[g_array_index(self->fields, guint, column)];
}

/* A rise gets its sign too, and a total of several threads says so. */
static char *label_cell(gconstpointer data, guint32 row, guint column) {
  const Comparison *self = data;
  const char *name = fields[g_array_index(self->fields, guint, column)].column.name;
  const Tally *sides = g_array_index(self->rows, Row, row).sides;
  StsValue value = get_cell(self, row, column);

  if (g_strcmp0(name, "before_ns") == 0 || g_strcmp0(name, "after_ns") == 0)
    return sts_label_sum(value.number, sides[*name == 'b' ? STS_BEFORE : STS_AFTER].is_sum ? 2 : 1);
  if (!name || !g_str_has_suffix(name, "delta_ns") || value.number == 0)
    return NULL;
  g_autofree char *size = sts_format_duration(ABS(value.number));
  gboolean is_sum = g_str_equal(name, "delta_ns") && (sides[STS_BEFORE].is_sum || sides[STS_AFTER].is_sum);
  return g_strconcat(is_sum ? "Σ " : "", value.number > 0 ? "+" : "−", size, NULL);
}

static int compare_changes(gconstpointer left, gconstpointer right) {
  const Tally *a = ((const Row *)left)->sides, *b = ((const Row *)right)->sides;
  StsTime first = ABS(a[STS_AFTER].total - a[STS_BEFORE].total);
  StsTime second = ABS(b[STS_AFTER].total - b[STS_BEFORE].total);

  return (first < second) - (first > second);
}

static void comparison_free(gpointer data) {
  Comparison *self = data;

  sts_strings_free(self->names);
  g_array_unref(self->rows);
  g_array_unref(self->fields);
  g_free(self);
}

StsResultTable *sts_compare(StsSelection *before, StsSelection *after, StsTopic topic,
                            StsQueryContext *context, GError **error) {
  Comparison *self = g_new(Comparison, 1);
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(StsResultColumn));

  *self = (Comparison){sts_strings_new(), g_array_new(FALSE, FALSE, sizeof(Row)),
                       .fields = g_array_new(FALSE, FALSE, sizeof(guint))};
  guint32 n_instances[STS_N_COMPARED];
  n_instances[STS_BEFORE] = count_side(self, STS_BEFORE, before, topic, context);
  n_instances[STS_AFTER] = count_side(self, STS_AFTER, after, topic, context);
  for (guint row = 0; topic != STS_TOPIC_SPANS && row < self->rows->len; row++)
    for (StsComparedSide side = 0; side < STS_N_COMPARED; side++)
      g_array_index(self->rows, Row, row).sides[side].n_instances = n_instances[side];
  sts_id_map_clear(&self->key_halves);
  sts_id_map_clear(&self->row_numbers);
  g_array_sort(self->rows, compare_changes);

  gboolean has_instances = topic == STS_TOPIC_SPANS || n_instances[STS_BEFORE] + n_instances[STS_AFTER] > 0;
  for (guint field = 0; field < G_N_ELEMENTS(fields); field++) {
    StsResultColumn column = fields[field].column;
    if (!(fields[field].topics & 1U << topic))
      continue;
    if (!has_instances && column.name &&
        (g_str_has_prefix(column.name, "each.") || column.type == STS_VALUE_BOOLEAN))
      column.label = NULL;
    g_array_append_val(self->fields, field);
    g_array_append_val(columns, column);
  }
  StsResultTable *table =
      sts_result_table_new(before->capture, (StsResultColumn *)columns->data, columns->len, self->rows->len,
                           get_cell, self, comparison_free);
  table->second_capture = g_object_ref(after->capture);
  table->label = label_cell;
  return sts_query_context_finish(context, table, sts_result_table_unref, error);
}

StsElement sts_comparison_get_longest(const StsResultTable *table, guint32 source_row, StsComparedSide side) {
  g_assert(table->cell == get_cell);

  return g_array_index(((const Comparison *)table->source)->rows, Row, source_row).sides[side].longest;
}

StsChangeOfRow sts_comparison_get_change(const StsResultTable *table, guint32 source_row) {
  g_assert(table->cell == get_cell);

  const Tally *sides = g_array_index(((const Comparison *)table->source)->rows, Row, source_row).sides;
  return (StsChangeOfRow){sides[STS_AFTER].total - sides[STS_BEFORE].total,
                          judge_spread(&sides[STS_BEFORE], &sides[STS_AFTER]).number != 0};
}

gboolean sts_comparison_has_sums(const StsResultTable *table) {
  g_assert(table->cell == get_cell);

  return ((const Comparison *)table->source)->has_sums;
}
