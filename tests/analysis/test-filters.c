/* Random filters, ranges and groupings against a computation that looks at every microsecond. */
#include "sts-call-tree.h"
#include "sts-facet-totals.h"
#include "sts-list.h"
#include "sts-schedule.h"
#include "sts-span-stats.h"
#include "sts-summary.h"

enum { N_SEEDS = 4, N_FILTERS = 40 };

/* The same choice twice: as bits over the schedule's own numbers, and as a selection. */
typedef struct {
  const Schedule *schedule;
  int start, end;
  guint chosen[STS_N_FACETS];
  StsSelection *selection;
} Case;

static const int n_values[STS_N_FACETS] = {[STS_FACET_PROCESS] = 2,
                                           [STS_FACET_THREAD] = N_THREADS,
                                           [STS_FACET_CORE] = N_CORES,
                                           [STS_FACET_CATEGORY] = STS_N_CATEGORIES + 1,
                                           [STS_FACET_REASON] = N_FUNCTIONS - 1,
                                           [STS_FACET_WAIT] = N_FUNCTIONS,
                                           [STS_FACET_READIER] = N_THREADS + 1,
                                           [STS_FACET_MARKER] = N_NAMES,
                                           [STS_FACET_FUNCTION] = N_FUNCTIONS,
                                           [STS_FACET_FILE_IO] = 1,
                                           [STS_FACET_FILE] = N_NAMES,
                                           [STS_FACET_DIRECTION] = STS_N_DIRECTIONS};

static guint32 translate(const Schedule *schedule, StsFacet facet, int value) {
  /* Those of the functions after the first; the reason of a preemption depends on who took the core. */
  static const StsWaitReason reasons[] = {STS_REASON_FUTEX, STS_REASON_DISK, STS_REASON_SLEEP};
  static const StsWaitKind waits[] = {STS_WAIT_CORE, STS_WAIT_CONDITION, STS_WAIT_DISK, STS_WAIT_TIMER};
  const StsCapture *capture = schedule->capture;

  switch (facet) {
  case STS_FACET_PROCESS:
    return sts_capture_thread(capture, schedule->ids[value])->process;
  case STS_FACET_THREAD:
  case STS_FACET_READIER:
    return value == INTERRUPT ? STS_INTERRUPT : schedule->ids[value];
  case STS_FACET_REASON:
    return reasons[value];
  case STS_FACET_WAIT:
    return waits[value];
  case STS_FACET_MARKER:
    return sts_strings_find(capture->strings, schedule_spans[value]);
  case STS_FACET_FUNCTION:
    return sts_strings_find(capture->strings, schedule_functions[value]);
  case STS_FACET_FILE:
    return sts_strings_find(capture->strings, schedule_files[value]);
  default:
    return value;
  }
}

static guint bit(int value) {
  return value < 0 ? 0 : 1U << value;
}

static guint stall_values(const PlainStall *stall, StsFacet facet) {
  enum { FUTEX = 1, SLEEP = 3 };

  /* An interrupt ends only the time-out of a futex. */
  if (facet == STS_FACET_WAIT && stall->function == FUTEX && stall->readier == INTERRUPT)
    return bit(SLEEP);
  return bit(facet == STS_FACET_CATEGORY  ? (int)stall->category
             : facet == STS_FACET_REASON  ? stall->function - 1
             : facet == STS_FACET_READIER ? stall->readier
                                          : stall->function);
}

static guint operation_values(const PlainItem *operation, StsFacet facet) {
  return bit(facet == STS_FACET_FILE        ? operation->name
             : facet == STS_FACET_DIRECTION ? (int)operation->direction
                                            : 0);
}

/* The values that a thread has in a tick, as bits. */
static guint tick_values(const Schedule *schedule, StsFacet facet, int thread, int tick) {
  const PlainTick *state = &schedule->ticks[thread][tick];

  if (STS_FACET_BIT(facet) & STS_FILE_FACETS)
    return state->operation == NOBODY
               ? 0
               : operation_values(&g_array_index(schedule->operations, PlainItem, state->operation), facet);
  if (STS_FACET_BIT(facet) & STS_STALL_FACETS && state->stall != NOBODY)
    return stall_values(&g_array_index(schedule->stalls, PlainStall, state->stall), facet);
  if (STS_FACET_BIT(facet) & STS_STALL_FACETS)
    return facet == STS_FACET_CATEGORY && state->core != NOBODY ? bit(STS_CATEGORY_EXECUTION) : 0;
  if (facet == STS_FACET_MARKER)
    return state->spans;
  return bit(facet == STS_FACET_CORE ? state->core : facet == STS_FACET_THREAD ? thread : thread % 2);
}

static gboolean admits(const Case *self, StsFacet facet, guint values) {
  return !self->chosen[facet] || self->chosen[facet] & values;
}

static gboolean is_selected(const Case *self, int thread, int tick, StsFacetMask except) {
  gboolean selected = tick >= self->start && tick < self->end;

  for (StsFacet facet = 0; selected && facet < STS_N_FACETS; facet++)
    selected = !self->chosen[facet] || except & STS_FACET_BIT(facet) ||
               admits(self, facet, tick_values(self->schedule, facet, thread, tick));
  return selected;
}

static StsTime measure(const Case *self, int thread, int start, int end, StsFacetMask except) {
  StsTime time = 0;

  for (int tick = start; tick < end; tick++)
    time += is_selected(self, thread, tick, except) * STS_MICROSECOND;
  return time;
}

static gboolean meets(const Case *self, int thread, int start, int end, StsFacetMask except) {
  return measure(self, thread, start, MAX(end, start + 1), except) > 0;
}

static gboolean lists_stall(const Case *self, const PlainStall *stall) {
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++)
    if (STS_FACET_BIT(facet) & STS_STALL_FACETS && !admits(self, facet, stall_values(stall, facet)))
      return FALSE;
  return meets(self, stall->thread, stall->start, stall->end, STS_STALL_FACETS);
}

static void check_totals(const Case *self) {
  g_autoptr(StsFacetTotals) totals = sts_facet_totals_new(self->selection, STS_ALL_FACETS, NULL, NULL);

  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++) {
    StsTime times[STS_N_CATEGORIES + 1] = {0}, whole = 0;

    for (int thread = 0; thread < N_THREADS; thread++) {
      whole += measure(self, thread, 0, N_TICKS,
                       STS_FACET_BIT(facet) & STS_FILE_FACETS ? STS_FILE_FACETS : STS_FACET_BIT(facet));
      for (int tick = self->start; tick < self->end; tick++) {
        guint values = is_selected(self, thread, tick, STS_FACET_BIT(facet))
                           ? tick_values(self->schedule, facet, thread, tick)
                           : 0;
        for (int value = 0; values >> value; value++)
          times[value] += (values >> value & 1) * STS_MICROSECOND;
      }
    }
    g_assert_cmpint(totals->whole[facet], ==, whole);
    for (int value = 0; value < n_values[facet]; value++)
      g_assert_cmpint(sts_facet_totals_find(totals, facet, translate(self->schedule, facet, value)).time, ==,
                      times[value]);
  }
}

/* Compares a list with the count and summed starts and lengths of what it should hold. */
typedef struct {
  gint64 count, starts, lengths;
} Digest;

static void digest(Digest *digest, int start, int end) {
  *digest = (Digest){digest->count + 1, digest->starts + schedule_time(start),
                     digest->lengths + (end - start) * STS_MICROSECOND};
}

static void check_list(const Case *self, StsItemType type, Digest want) {
  g_autoptr(StsResultTable) list = sts_list_new(self->selection, type, NULL, NULL);
  StsTime previous = 0;

  g_assert_cmpint(list->n_rows, ==, want.count);
  for (guint32 row = 0; row < list->n_rows; row++) {
    StsRange range = sts_element_range(list->capture, sts_list_get_element(list, row));
    g_assert_cmpint(range.start, >=, previous);
    previous = range.start;
    want.starts -= range.start;
    want.lengths -= sts_range_length(range);
  }
  g_assert_true(want.starts == 0 && want.lengths == 0);
}

static void check_lists(const Case *self) {
  const Schedule *schedule = self->schedule;
  Digest stalls = {0}, spans = {0}, operations = {0}, switches = {0};

  for (guint i = 0; i < schedule->stalls->len; i++) {
    const PlainStall *stall = &g_array_index(schedule->stalls, PlainStall, i);
    if (lists_stall(self, stall))
      digest(&stalls, stall->start, stall->end);
  }
  for (guint i = 0; i < schedule->spans->len; i++) {
    const PlainItem *span = &g_array_index(schedule->spans, PlainItem, i);
    if (admits(self, STS_FACET_MARKER, bit(span->name)) &&
        meets(self, span->thread, span->start, span->end, STS_FACET_BIT(STS_FACET_MARKER)))
      digest(&spans, span->start, span->end);
  }
  for (guint i = 0; i < schedule->operations->len; i++) {
    const PlainItem *operation = &g_array_index(schedule->operations, PlainItem, i);
    if (admits(self, STS_FACET_FILE, bit(operation->name)) &&
        admits(self, STS_FACET_DIRECTION, bit(operation->direction)) &&
        meets(self, operation->thread, operation->start, operation->end, STS_FILE_FACETS))
      digest(&operations, operation->start, operation->end);
  }
  check_list(self, STS_ITEMS_STALLS, stalls);
  check_list(self, STS_ITEMS_MARKERS, spans);
  check_list(self, STS_ITEMS_FILE_OPERATIONS, operations);

  if (sts_filter_get_active(self->selection->filter) & STS_STALL_FACETS)
    return;
  for (guint i = 0; i < schedule->switches->len; i++) {
    const PlainSwitch *change = &g_array_index(schedule->switches, PlainSwitch, i);
    StsFacetMask core = STS_FACET_BIT(STS_FACET_CORE);
    if (change->time >= self->start && change->time < self->end &&
        admits(self, STS_FACET_CORE, bit(change->core)) &&
        ((change->from != NOBODY && meets(self, change->from, change->time - 1, change->time + 1, core)) ||
         (change->to != NOBODY && meets(self, change->to, change->time - 1, change->time + 1, core))))
      digest(&switches, change->time, change->time);
  }
  check_list(self, STS_ITEMS_SWITCHES, switches);
}

static int compare_times(gconstpointer a, gconstpointer b) {
  return (*(const StsTime *)a > *(const StsTime *)b) - (*(const StsTime *)a < *(const StsTime *)b);
}

static const struct {
  const char *name;
  StsFacet facet;
} dimensions[] = {{"thread", STS_FACET_THREAD},
                  {"category", STS_FACET_CATEGORY},
                  {"readied-by", STS_FACET_READIER},
                  {"process", STS_FACET_PROCESS}};

static gboolean has_key(const Case *self, const PlainStall *stall, StsFacet facet, StsValue key) {
  if (facet == STS_FACET_CATEGORY)
    return key.term == &sts_categories[stall->category];
  if (facet == STS_FACET_READIER && stall->readier == NOBODY)
    return key.type == STS_VALUE_NULL;
  return key.type != STS_VALUE_NULL &&
         key.number ==
             translate(self->schedule, facet, facet == STS_FACET_READIER ? stall->readier : stall->thread);
}

/* @stalls are those that the group should hold. Recurses once a dimension. */
static void check_group(const Case *self, const StsSummary *summary, guint32 index, const GPtrArray *stalls,
                        const guint *order) {
  const StsGroup *group = sts_summary_group(summary, index);
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(StsTime));
  StsTime total = 0;
  guint n_in_children = 0;

  for (guint i = 0; i < stalls->len; i++) {
    const PlainStall *stall = g_ptr_array_index(stalls, i);
    StsTime time = measure(self, stall->thread, stall->start, stall->end, 0);
    g_array_append_val(times, time);
    total += time;
  }
  g_array_sort(times, compare_times);
  g_assert_cmpuint(group->count, ==, stalls->len);
  g_assert_true(index == 0 || group->total == total);
  g_assert_true(index == 0 ||
                (group->max == g_array_index(times, StsTime, times->len - 1) &&
                 group->p95 == g_array_index(times, StsTime, (times->len * 95 + 99) / 100 - 1)));

  for (guint32 child = group->first_child; child < group->first_child + group->n_children; child++) {
    g_autoptr(GPtrArray) part = g_ptr_array_new();
    for (guint i = 0; i < stalls->len; i++)
      if (has_key(self, g_ptr_array_index(stalls, i), dimensions[*order].facet,
                  sts_summary_group(summary, child)->key))
        g_ptr_array_add(part, g_ptr_array_index(stalls, i));
    check_group(self, summary, child, part, order + 1);
    g_assert_true(child == group->first_child ||
                  sts_summary_group(summary, child - 1)->total >= sts_summary_group(summary, child)->total);
    n_in_children += part->len;
  }
  g_assert_true(group->n_children == 0 || n_in_children == stalls->len);
}

static void check_summary_and_tree(const Case *self, GRand *random) {
  g_autoptr(GPtrArray) stalls = g_ptr_array_new();
  guint order[3], n_dimensions = g_rand_int_range(random, 1, 4);
  const StsField *fields[3];

  for (guint i = 0; i < G_N_ELEMENTS(order); i++) {
    order[i] = g_rand_int_range(random, 0, G_N_ELEMENTS(dimensions));
    fields[i] = sts_fields_find_dimension(STS_ITEMS_STALLS, dimensions[order[i]].name);
  }
  for (guint i = 0; i < self->schedule->stalls->len; i++)
    if (lists_stall(self, &g_array_index(self->schedule->stalls, PlainStall, i)))
      g_ptr_array_add(stalls, &g_array_index(self->schedule->stalls, PlainStall, i));

  g_autoptr(StsSummary) summary =
      sts_summary_new(self->selection, STS_ITEMS_STALLS, fields, n_dimensions, NULL, NULL);
  check_group(self, summary, 0, stalls, order);

  /* Bottom up, the outermost nodes are the functions that the stalls waited in. */
  g_autoptr(StsCallTree) tree =
      sts_call_tree_new(self->selection, (StsTreeOptions){STS_TREE_STALLS, TRUE}, NULL, NULL);
  const StsCallNode *root = sts_call_tree_node(tree, 0);
  StsTime total = 0;
  for (guint32 child = root->first_child; child < root->first_child + root->n_children; child++) {
    StsTime time = 0;
    for (guint i = 0; i < stalls->len; i++) {
      const PlainStall *stall = g_ptr_array_index(stalls, i);
      if (translate(self->schedule, STS_FACET_FUNCTION, stall->function) ==
          sts_call_tree_node(tree, child)->function)
        time += measure(self, stall->thread, stall->start, stall->end, 0);
    }
    g_assert_cmpint(sts_call_tree_node(tree, child)->total, ==, time);
    total += time;
  }
  g_assert_cmpint(root->total, ==, total);
  for (guint i = 0; i < stalls->len; i++) {
    const PlainStall *stall = g_ptr_array_index(stalls, i);
    total -= measure(self, stall->thread, stall->start, stall->end, 0);
  }
  g_assert_cmpint(total, ==, 0);
}

static void test_random_filters(void) {
  guint n_not_empty = 0;

  for (guint32 seed = 1; seed <= N_SEEDS; seed++) {
    g_autoptr(Schedule) schedule = schedule_new(seed);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);

    for (int i = 0; i < N_FILTERS; i++) {
      g_autoptr(StsFilter) filter = sts_filter_new();
      Case self = {schedule, g_rand_int_range(random, 0, N_TICKS / 2)};

      self.end = g_rand_int_range(random, self.start + 1, N_TICKS + 1);
      filter->range = (StsRange){schedule_time(self.start), schedule_time(self.end)};
      for (StsFacet facet = 0; facet < STS_N_FACETS; facet++) {
        self.chosen[facet] = n_values[facet] > 0 && g_rand_int_range(random, 0, 5) == 0
                                 ? g_rand_int_range(random, 1, 1 << n_values[facet])
                                 : 0;
        for (int value = 0; value < n_values[facet]; value++)
          if (self.chosen[facet] & bit(value))
            sts_filter_add(filter, facet, translate(schedule, facet, value));
      }
      g_autoptr(StsSelection) selection = self.selection =
          sts_selection_new(schedule->capture, filter, NULL, NULL);
      n_not_empty += sts_selection_measure(selection) > 0;
      check_totals(&self);
      check_lists(&self);
      check_summary_and_tree(&self, random);
    }
  }
  g_assert_cmpuint(n_not_empty, >, N_SEEDS * N_FILTERS / 2);
}

static StsTime overlap_plainly(const StsSelection *selection, const StsThread *thread, StsRange range) {
  StsTime time = 0;

  range = sts_range_intersect(range, selection->range);
  for (guint32 row = 0; row < thread->runs.table.n_rows; row++) {
    if (sts_selection_admits_execution(selection))
      time += sts_range_overlap(sts_thread_run(thread, row), range);
    if (sts_selection_admits_stall(selection, thread, row))
      time += sts_range_overlap(sts_thread_stall(thread, row), range);
  }
  return time;
}

/* At, or just beside, an edge of a run. */
static StsTime pick_edge(GRand *random, const StsThread *thread) {
  StsRange run = sts_thread_run(thread, g_rand_int_range(random, 0, (int)thread->runs.table.n_rows));

  return (g_rand_boolean(random) ? run.start : run.end) + g_rand_int_range(random, -1, 2);
}

static void check_cursor(const StsSelection *selection, const StsThreadTime *listed, const StsThread *thread,
                         GRand *random) {
  StsSelectionCursor cursor = sts_selection_cursor(selection, thread->channel.index);
  StsIntervalCursor intervals = sts_interval_cursor(listed, thread->channel.index);

  for (int i = 0; i < 8; i++) {
    StsTime start = pick_edge(random, thread);
    StsRange range = {start, i % 2 ? pick_edge(random, thread) : start + i};
    StsTime time = overlap_plainly(selection, thread, range);
    StsRange found = sts_selection_cursor_find(&cursor, range);

    g_assert_cmpint(sts_selection_cursor_overlap(&cursor, range), ==, time);
    g_assert_cmpint(sts_interval_cursor_overlap(&intervals, range), ==, time);
    g_assert_cmpint(sts_range_length(found) > 0, ==, time > 0);
    if (time > 0)
      g_assert_cmpint(overlap_plainly(selection, thread, (StsRange){range.start, found.end}), ==,
                      sts_range_length(found));
  }
}

static gboolean side_passes(const StsSelection *selection, StsElement context_switch, StsSide side) {
  StsElement element = sts_switch_get_side(selection->capture, context_switch, side);

  return sts_is_thread(element.owner) &&
         (sts_selection_admits_execution(selection) ||
          (element.kind == STS_ELEMENT_STALL &&
           sts_selection_admits_stall(selection, sts_capture_thread(selection->capture, element.owner),
                                      element.row)));
}

static guint check_switches(StsSelection *selection) {
  const StsCapture *capture = selection->capture;
  g_autoptr(StsResultTable) list = sts_list_new(selection, STS_ITEMS_SWITCHES, NULL, NULL);
  g_autoptr(GArray) plain = g_array_new(FALSE, FALSE, sizeof(StsElement));

  for (guint core = 0; core < capture->cores->len; core++) {
    const StsCpuSlices *slices = &sts_capture_core(capture, core)->slices;

    for (StsElement each = {STS_ELEMENT_SWITCH, core, 0}; each.row < slices->table.n_rows; each.row++)
      if (slices->is_switch[each.row] &&
          sts_range_meets(selection->range, sts_element_range(capture, each)) &&
          (side_passes(selection, each, STS_SIDE_FROM) || side_passes(selection, each, STS_SIDE_TO)))
        g_array_append_val(plain, each);
  }
  sts_list_sort_by_time(capture, plain, NULL);
  g_assert_cmpuint(list->n_rows, ==, plain->len);
  for (guint32 row = plain->len; row-- > 0;)
    g_assert_true(sts_element_equal(sts_list_get_element(list, row), g_array_index(plain, StsElement, row)));
  return plain->len;
}

/* Stalls are kept as bits, and switches are listed in pages, which small blocks make small. */
static void check_sifted(StsCapture *capture) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  StsTime hundredth = sts_range_length(capture->range) / 100;
  guint n_switches = 0;

  for (int i = 0; i < 12; i++) {
    g_autoptr(StsFilter) filter = sts_filter_new();

    g_setenv("STALLSCOPE_BLOCK_SIZE", i % 2 ? "640" : "262144", TRUE);
    if (i % 3 > 0)
      filter->range = (StsRange){capture->range.start + g_rand_int_range(random, 0, 50) * hundredth,
                                 capture->range.end - g_rand_int_range(random, 0, 50) * hundredth};
    for (int n_chosen = 0; n_chosen < 4; n_chosen++)
      sts_filter_add(filter, STS_FACET_CATEGORY, g_rand_int_range(random, 0, STS_CATEGORY_EXECUTION + 1));
    g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
    g_autoptr(StsThreadTime) listed = sts_selection_list_time(selection, NULL, NULL);
    for (StsThreadId id = 0; id < capture->threads->len; id++)
      if (sts_capture_thread(capture, id)->runs.table.n_rows > 0)
        check_cursor(selection, listed, sts_capture_thread(capture, id), random);
    n_switches += check_switches(selection);
  }
  g_unsetenv("STALLSCOPE_BLOCK_SIZE");
  g_assert_cmpuint(n_switches, >, 0);
}

static void test_sifted_recording(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/data/framelab.stallscope.xz");

  check_sifted(capture);
}

/* A capture of one program has switches with unknown time on both sides. */
static void test_sifted_lone_switches(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/data/cases/switch-outs-only.txt");

  g_assert_true(sts_core_has_lone_switches(sts_capture_core(capture, 0)));
  check_sifted(capture);
}

static void test_sifted_with_lost_events(void) {
  g_autoptr(GBytes) bytes = sts_test_read("tests/data/frames.report.txt.xz");
  g_autoptr(GString) text = g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));

  for (gsize tenth = 9; tenth > 0; tenth--)
    g_string_insert(text, strchr(text->str + text->len / 10 * tenth, '\n') - text->str,
                    "\nCPU:1 [LOST 3 EVENTS]");
  g_autoptr(StsCapture) capture = sts_test_load_text(text->str);
  g_assert_nonnull(sts_test_thread(capture, "Logger")->runs.lost);
  check_sifted(capture);
}

static void test_span_statistics(void) {
  g_autoptr(Schedule) schedule = schedule_new(9);
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(StsSelection) selection = sts_selection_new(schedule->capture, filter, NULL, NULL);
  g_autoptr(StsResultTable) table = sts_span_stats_new(selection, NULL, NULL);

  g_assert_cmpuint(table->n_rows, ==, N_NAMES);
  for (guint32 row = 0; row < table->n_rows; row++) {
    const StsSpanStats *stats = sts_span_stats_get(table, row);
    g_autoptr(GArray) stalled = g_array_new(FALSE, FALSE, sizeof(StsTime));

    for (guint i = 0; i < schedule->spans->len; i++) {
      const PlainItem *span = &g_array_index(schedule->spans, PlainItem, i);
      StsTime time = 0;
      for (int tick = span->start; tick < span->end; tick++)
        time += (schedule->ticks[span->thread][tick].stall != NOBODY) * STS_MICROSECOND;
      if (translate(schedule, STS_FACET_MARKER, span->name) == stats->name)
        g_array_append_val(stalled, time);
    }
    g_array_sort(stalled, compare_times);
    g_assert_cmpuint(stats->instances->len, ==, stalled->len);
    g_assert_cmpint(stats->median[STS_MEASURE_STALLED], ==,
                    g_array_index(stalled, StsTime, (stalled->len - 1) / 2));
    g_assert_cmpint(stats->max[STS_MEASURE_STALLED], ==, g_array_index(stalled, StsTime, stalled->len - 1));
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/filters/random", test_random_filters);
  g_test_add_func("/filters/sifted/recording", test_sifted_recording);
  g_test_add_func("/filters/sifted/lone-switches", test_sifted_lone_switches);
  g_test_add_func("/filters/sifted/lost-events", test_sifted_with_lost_events);
  g_test_add_func("/filters/span-statistics", test_span_statistics);
  return g_test_run();
}
