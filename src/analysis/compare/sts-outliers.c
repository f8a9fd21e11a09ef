#include "sts-outliers.h"

#include <glib/gi18n.h>

#include "sts-activity.h"
#include "sts-labels.h"
#include "sts-order.h"
#include "sts-outlier-choice.h"
#include "sts-wait-labels.h"
#include "sts-why.h"

typedef enum { USUAL, SLOW, N_SIDES } Side;

/* Like threads share one. */
typedef struct {
  StsCauseKind kind;
  StsThreadId thread;
  StsStringId function, path;
  StsTime total[N_SIDES], mean[N_SIDES];

  StsElement latest, example; /* instances */
  StsTime latest_time, example_time;
  StsLinks *chain;
  char *label;
} Row;

typedef struct {
  const StsCapture *capture; /* the table holds it */
  StsOutliers outliers;
  GArray *rows;
} Source;

typedef struct {
  Source *source;
  StsWhy *why;
  StsActivity *activity;
  StsChainTally *chains; /* a group for each row and side */
  StsIdMap places, numbers;
  StsIdMap rows_of_causes;

  /* What is being counted. */
  Side side;
  StsElement instance;
} Counter;

/* A thread's own time stays apart from that of a like thread that it waits for. */
static guint32 find_row(Counter *self, const StsCause *cause, gboolean is_awaited) {
  guint32 place = sts_id_map_number(&self->places, sts_id_pair(cause->function, cause->path));
  guint32 like = sts_hash_thread_name(sts_capture_thread(self->source->capture, cause->thread));
  guint32 number = sts_id_map_number(
      &self->numbers, sts_id_pair((2 * place + is_awaited) * STS_N_CAUSE_KINDS + cause->kind, like));

  if (number == self->source->rows->len)
    g_array_append_vals(self->source->rows, &(Row){cause->kind, cause->thread, cause->function, cause->path},
                        1);
  return number;
}

/* The slow instances are counted first. */
static void add_time(Counter *self, guint32 number, StsTime time) {
  Row *row = &g_array_index(self->source->rows, Row, number);

  row->total[self->side] = sts_add_saturating(row->total[self->side], time);
  row->latest_time = time + (sts_element_equal(row->latest, self->instance) ? row->latest_time : 0);
  row->latest = self->instance;
  if (row->latest_time > row->example_time && (self->side == SLOW || row->total[SLOW] == 0)) {
    row->example = self->instance;
    row->example_time = row->latest_time;
  }
}

static void on_cause(guint32 number, const StsCause *cause, const StsChainEnd *end, gpointer data) {
  Counter *self = data;
  gboolean is_awaited = sts_chain_count_waits(sts_why_get_walk(self->why)) > 0;
  guint32 row = sts_id_map_get(&self->rows_of_causes, sts_id_pair(number, is_awaited));

  if (row == STS_NO_ID) {
    row = find_row(self, cause, is_awaited);
    sts_id_map_set(&self->rows_of_causes, sts_id_pair(number, is_awaited), row);
  }
  add_time(self, row, sts_range_length(end->range));
  sts_chain_tally_add(self->chains, row * N_SIDES + self->side, sts_why_get_walk(self->why), end);
}

/* With no switches to follow, the spans within an instance still tell where its time went. */
static void count_inner_spans(Counter *self, StsThreadId thread, StsRange range, StsStepBudget *budget) {
  for (StsTime until; range.start < range.end && sts_step_budget_spend(budget, 1); range.start = until) {
    until = range.end;
    StsStringId span = sts_activity_find_span(self->activity, thread, range.start, &until);
    add_time(self, find_row(self, &(StsCause){STS_CAUSE_UNKNOWN, thread, span}, FALSE), until - range.start);
  }
}

static void count_side(Counter *self, const StsSpanStats *stats, StsStepBudget *budget) {
  const StsCapture *capture = self->source->capture;
  StsOutliers *outliers = &self->source->outliers;
  StsTime *total = self->side == SLOW ? &outliers->slow_time : &outliers->usual_time;
  StsPass pass = sts_pass_begin(budget->context, stats->instances->len, self->side == SLOW ? 0.1 : 0.8);

  for (guint i = 0; i < stats->instances->len && sts_pass_tick(&pass, i); i++) {
    const StsSpanInstance *instance = &g_array_index(stats->instances, StsSpanInstance, i);
    StsThreadId thread = sts_element_thread(capture, instance->element);
    StsRange range = sts_element_range(capture, instance->element);

    if (sts_span_stats_is_slow(stats, instance) != (self->side == SLOW))
      continue;
    ++*(self->side == SLOW ? &outliers->n_slow : &outliers->n_usual);
    *total = sts_add_saturating(*total, sts_range_length(range));
    self->instance = instance->element;
    if (outliers->slowest.kind == STS_ELEMENT_NONE ||
        sts_range_length(range) > sts_range_length(sts_element_range(capture, outliers->slowest))) {
      outliers->slowest = instance->element;
      outliers->name = stats->name;
    }
    if (outliers->n_slow == 0)
      continue;
    if (sts_capture_thread(capture, thread)->runs.table.n_rows > 0)
      sts_why_add(self->why, thread, range, on_cause, self);
    else
      count_inner_spans(self, thread, range, budget);
  }
}

static char *label_row(const StsCapture *capture, const Row *row) {
  if (!row->chain)
    return sts_label_place(capture, row->thread, row->function);
  g_autofree char *thread = sts_label_thread(capture, row->thread);
  g_autofree char *cause = sts_cause_describe(row->kind, thread, sts_capture_string(capture, row->function),
                                              sts_capture_string(capture, row->path));
  g_autofree char *victim = sts_label_link(capture, &row->chain->links[0]);

  if (row->chain->n_links > 1 && row->kind == STS_CAUSE_UNKNOWN) {
    g_free(cause);
    cause = sts_label_link(capture, sts_links_get_last(row->chain));
  }
  if (row->chain->n_links == 1)
    return row->chain->links[0].is_running || row->kind == STS_CAUSE_DISK ? g_steal_pointer(&cause)
                                                                          : g_steal_pointer(&victim);
  return sts_links_are_inferred(row->chain) ? g_strdup_printf(_("%s, probably because %s"), victim, cause)
                                            : g_strdup_printf(_("%s, while %s"), victim, cause);
}

static StsTime get_change(const Row *row) {
  return row->mean[SLOW] - row->mean[USUAL];
}

static int compare_changes(gconstpointer left, gconstpointer right) {
  StsTime a = ABS(get_change(left)), b = ABS(get_change(right));

  return (a < b) - (a > b);
}

/* Where a library's loop has called all of the work, the program's own function says nothing. */
static gboolean is_vague(const StsCapture *capture, StsStringId function, StsStackId stack) {
  for (; stack != STS_NO_STACK; stack = capture->stacks.parent[stack]) {
    const StsFrame *frame = sts_stacks_top(&capture->stacks, stack);
    if (frame->own_name == function)
      return frame->origin != STS_FRAME_PROGRAM || g_str_equal(sts_capture_string(capture, function), "main");
  }
  return FALSE;
}

static void name_culprit(const StsCapture *capture, Row *row) {
  const StsLink *last = sts_links_get_last(row->chain);

  row->thread = last->element.owner;
  if (last->is_running && row->function != STS_NO_STRING && is_vague(capture, row->function, last->stack))
    row->function = last->function;
}

static void finish_rows(const Counter *self) {
  const Source *source = self->source;

  for (guint32 number = 0; number < source->rows->len; number++) {
    Row *row = &g_array_index(source->rows, Row, number);

    row->mean[SLOW] = row->total[SLOW] / MAX(source->outliers.n_slow, 1);
    row->mean[USUAL] = row->total[USUAL] / MAX(source->outliers.n_usual, 1);
    row->chain =
        sts_chain_tally_get_costliest(self->chains, number * N_SIDES + (row->total[SLOW] > 0 ? SLOW : USUAL));
    if (row->chain)
      name_culprit(source->capture, row);
    row->label = label_row(source->capture, row);
  }
  g_array_sort(source->rows, compare_changes);
}

static const StsResultColumn columns[] = {
    {NULL, N_("Cause"), STS_VALUE_TEXT},
    {"kind", NULL, STS_VALUE_TERM},
    {"tid", NULL, STS_VALUE_ID},
    {"thread", NULL, STS_VALUE_TEXT},
    {"function", NULL, STS_VALUE_TEXT},
    {"path", NULL, STS_VALUE_TEXT},
    {"slow_ns", N_("Slow"), STS_VALUE_DURATION},
    {"usual_ns", N_("Usual"), STS_VALUE_DURATION},
    {"delta_ns", N_("Change"), STS_VALUE_DURATION},
    {"chain", NULL, STS_VALUE_CHAIN},
};

static StsValue get_cell(gconstpointer data, guint32 number, guint column) {
  const Source *source = data;
  const StsCapture *capture = source->capture;
  const Row *row = &g_array_index(source->rows, Row, number);
  const StsValue cells[G_N_ELEMENTS(columns)] = {
      sts_value_text(row->label),
      sts_value_term(&sts_cause_kinds[row->kind]),
      sts_value_tid(capture, row->thread),
      sts_value_text(sts_capture_thread(capture, row->thread)->channel.name),
      sts_value_text(sts_capture_string(capture, row->function)),
      sts_value_text(sts_capture_string(capture, row->path)),
      sts_value(STS_VALUE_DURATION, row->mean[SLOW]),
      sts_value(STS_VALUE_DURATION, row->mean[USUAL]),
      sts_value(STS_VALUE_DURATION, get_change(row)),
      row->chain ? sts_value_chain(row->chain) : STS_NULL_VALUE,
  };

  return cells[column];
}

static char *label_cell(gconstpointer source, guint32 row, guint column) {
  StsValue value = get_cell(source, row, column);

  if (g_strcmp0(columns[column].name, "delta_ns") != 0 || value.number == 0)
    return NULL;
  g_autofree char *size = sts_format_duration(ABS(value.number));
  return g_strconcat(value.number > 0 ? "+" : "−", size, NULL);
}

static void source_free(gpointer data) {
  Source *source = data;

  for (guint i = 0; i < source->rows->len; i++) {
    g_free(g_array_index(source->rows, Row, i).chain);
    g_free(g_array_index(source->rows, Row, i).label);
  }
  g_array_unref(source->rows);
  g_free(source);
}

StsResultTable *sts_outliers_new(StsSelection *selection, StsQueryContext *context, GError **error) {
  StsCapture *capture = selection->capture;
  g_autoptr(StsResultTable) chosen = sts_outliers_choose(selection, context, error);

  if (!chosen)
    return NULL;
  Source *source =
      g_memdup2(&(Source){capture, .rows = g_array_new(FALSE, FALSE, sizeof(Row))}, sizeof(Source));
  g_autoptr(StsWhy) why = sts_why_new(capture, capture->range, context);
  g_autoptr(StsActivity) activity = sts_activity_new(capture, capture->range);
  g_autoptr(StsChainTally) chains = sts_chain_tally_new(capture);
  StsStepBudget budget = sts_step_budget_begin(context, capture->counts.events);
  Counter counter = {source, why, activity, chains};

  for (int side = SLOW; side >= USUAL; side--) {
    counter.side = side;
    for (guint32 row = 0; row < chosen->n_rows; row++)
      count_side(&counter, sts_span_stats_get(chosen, sts_result_table_source_row(chosen, row)), &budget);
  }
  finish_rows(&counter);
  sts_id_map_clear(&counter.places);
  sts_id_map_clear(&counter.numbers);
  sts_id_map_clear(&counter.rows_of_causes);
  StsResultTable *table = sts_result_table_new(capture, columns, G_N_ELEMENTS(columns), source->rows->len,
                                               get_cell, source, source_free);
  table->label = label_cell;
  return sts_query_context_finish(context, table, sts_result_table_unref, error);
}

static const Source *get_source(const StsResultTable *table) {
  g_assert(table->cell == get_cell);

  return table->source;
}

const StsOutliers *sts_outliers_get(const StsResultTable *table) {
  return &get_source(table)->outliers;
}

StsElement sts_outliers_get_example(const StsResultTable *table, guint32 source_row) {
  return g_array_index(get_source(table)->rows, Row, source_row).example;
}

char *sts_outliers_describe(const StsResultTable *table) {
  const StsOutliers *self = sts_outliers_get(table);

  if (self->slowest.kind == STS_ELEMENT_NONE)
    return g_strdup(_("There are no spans or tasks here to set against each other."));
  g_autofree char *name = sts_label_text(sts_capture_string(table->capture, self->name));
  g_autofree char *place = self->slowest.kind == STS_ELEMENT_TASK
                               ? sts_label_place(table->capture, self->slowest.owner, self->name)
                               : NULL;
  g_autofree char *subject =
      place ? g_strdup_printf(_("Tasks of %s"), place) : g_strdup_printf(_("Spans “%s”"), name);
  g_autofree char *slow = sts_format_duration(self->slow_time / MAX(self->n_slow, 1));
  g_autofree char *usual = sts_format_duration(self->usual_time / MAX(self->n_usual, 1));

  if (self->n_slow == 0)
    return g_strdup_printf(_("%s: none of %u stands out as slow. The mean is %s."), subject, self->n_usual,
                           usual);
  return g_strdup_printf(_("%s: %u slow, with a mean of %s, against %u usual, with %s."), subject,
                         self->n_slow, slow, self->n_usual, usual);
}
