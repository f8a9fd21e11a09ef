/* Why on random schedules, against a computation that follows the rules one nanosecond at a time. Readiers,
 * holders and creators are drawn freely, so there are cycles, and waits for threads that are stalled or not
 * yet born. */
#include "sts-chain-rows.h"
#include "sts-chain-tally.h"
#include "sts-compare.h"
#include "sts-critical-path.h"
#include "sts-held-waits.h"
#include "sts-test.h"
#include "sts-why-tree-table.h"
#include "sts-why.h"

enum { LENGTH = 400, MAX_THREADS = 6, N_NAMES = 3, N_ROUNDS = 300 };
enum { LOCK = 1, QUOTA }; /* resources */

static StsStringId draw_name(StsCapture *capture, GRand *rand, const char *prefix) {
  g_autofree char *name = g_strdup_printf("%s%d", prefix, g_rand_int_range(rand, 0, N_NAMES));

  return sts_strings_add(capture->strings, name);
}

static void add_runs(StsCapture *capture, StsThread *thread, GRand *rand) {
  static const StsCategory categories[] = {STS_CATEGORY_SYNCHRONIZATION, STS_CATEGORY_IO, STS_CATEGORY_SLEEP,
                                           STS_CATEGORY_GPU};
  StsRuns *runs = &thread->runs;

  for (StsTime time = thread->lifetime.start + g_rand_int_range(rand, 0, 20); time < thread->lifetime.end;) {
    gboolean stalls = g_rand_int_range(rand, 0, 10) > 0;
    guint32 row = sts_thread_add_run(thread, time, STS_NO_CORE, stalls ? STS_RUN_STALLS : 0);
    StsTime end = time + g_rand_int_range(rand, 0, 15), next = end + g_rand_int_range(rand, 0, 60);
    int readier = g_rand_int_range(rand, -2, (int)capture->threads->len);

    runs->end[row] = MIN(end, thread->lifetime.end);
    runs->category[row] = categories[g_rand_int_range(rand, 0, G_N_ELEMENTS(categories))];
    runs->reason[row] = runs->category[row] == STS_CATEGORY_SLEEP && g_rand_boolean(rand) ? STS_REASON_SLEEP
                                                                                          : STS_REASON_NONE;
    if (runs->category[row] == STS_CATEGORY_SYNCHRONIZATION) {
      StsResourceId resource = g_rand_int_range(rand, 0, 6);
      STS_SPARSE_SET(runs, resource, row, resource < QUOTA ? resource : resource == QUOTA ? QUOTA : LOCK);
      sts_runs_add_wait_flags(runs, row, resource == STS_NO_RESOURCE ? STS_WAIT_IN_TASK : 0);
    }
    runs->readier[row] = readier == -2 ? STS_NO_THREAD : readier == -1 ? STS_INTERRUPT : (StsThreadId)readier;
    if (readier != -2)
      runs->readied[row] = g_rand_int_range(rand, (int)end - 1, (int)next + 1);
    if (next > end && next < thread->lifetime.end && g_rand_int_range(rand, 0, 10) == 0)
      STS_SPARSE_SET(runs, lost, row, (next - end) / 2);
    time = next;
  }
}

static void add_edges(StsCapture *capture, StsThread *thread, GRand *rand) {
  for (StsTime time = g_rand_int_range(rand, 0, 60); time < LENGTH; time += g_rand_int_range(rand, 1, 60)) {
    int holder = g_rand_int_range(rand, -1, (int)capture->threads->len);
    sts_edges_add(&thread->edges, (StsRange){time, time + g_rand_int_range(rand, 1, 60)},
                  holder < 0 ? STS_INTERRUPT : (StsThreadId)holder, STS_NO_RESOURCE,
                  g_rand_int_range(rand, 0, 4) == 0);
  }
  sts_edges_seal(&thread->edges);
  thread->creator = g_rand_boolean(rand) ? (StsThreadId)g_rand_int_range(rand, 0, (int)capture->threads->len)
                                         : STS_NO_THREAD;
}

/* Starts differ, so that there is one innermost span at each time. */
static void add_items(StsCapture *capture, StsThread *thread, GRand *rand) {
  StsTrack *track = sts_capture_add_track(capture, STS_CHANNEL_MARKER, "spans");

  track->thread = thread->channel.index;
  for (StsTime time = 0; time < LENGTH; time += g_rand_int_range(rand, 1, 70))
    sts_items_add(&track->items, (StsRange){time, time + g_rand_int_range(rand, 1, 70)},
                  draw_name(capture, rand, "span"), 0);
  for (StsTime time = 0; time < LENGTH; time += 50)
    sts_items_add(&thread->file_operations, (StsRange){time, time + g_rand_int_range(rand, 1, 50)},
                  draw_name(capture, rand, "/file"), 0);
  sts_items_seal(&thread->file_operations);
}

static StsCapture *draw_capture(GRand *rand) {
  StsCapture *capture = sts_capture_new();
  int n_threads = g_rand_int_range(rand, 1, MAX_THREADS + 1);

  capture->range = (StsRange){0, LENGTH};
  g_array_append_vals(capture->resources, (StsResource[]){{STS_WAIT_LOCK}, {STS_WAIT_QUOTA}}, 2);
  for (int i = 0; i < n_threads; i++)
    sts_capture_add_thread(capture, i + 1)->lifetime =
        (StsRange){g_rand_int_range(rand, 0, 50), LENGTH - g_rand_int_range(rand, 0, 50)};
  for (int i = 0; i < n_threads; i++) {
    add_runs(capture, sts_capture_thread(capture, i), rand);
    add_items(capture, sts_capture_thread(capture, i), rand);
    add_edges(capture, sts_capture_thread(capture, i), rand);
  }
  for (StsTime time = 0; time < LENGTH; time += g_rand_int_range(rand, 1, 5)) {
    StsFrameId frame =
        sts_stacks_add_frame(&capture->stacks, &(StsFrame){draw_name(capture, rand, "function")});
    sts_capture_add_sample(capture, time, g_rand_int_range(rand, 0, n_threads),
                           sts_stacks_add(&capture->stacks, STS_NO_STACK, &frame, 1), STS_NO_CORE);
  }
  sts_capture_seal(capture);
  return capture;
}

static gboolean holds(StsRange range, StsTime time) {
  return range.start <= time && time < range.end;
}

static StsStringId find_last_item(const StsItems *items, StsTime time) {
  StsStringId name = STS_NO_STRING;

  for (guint32 row = 0; row < items->table.n_rows; row++)
    if (holds(sts_items_range(items, row), time))
      name = items->name[row];
  return name;
}

/* The nanosecond ends at @time + 1, and goes to the earlier of two samples that are equally near that. */
static StsStringId find_function(const StsCapture *capture, StsThreadId id, StsRange run, StsTime time) {
  const StsSamples *samples = &capture->samples;
  StsStringId function = find_last_item(&sts_capture_track(capture, id)->items, time);
  StsTime nearest = LENGTH;

  for (guint32 row = 0; row < samples->table.n_rows; row++) {
    if (samples->thread[row] == id && holds(run, samples->time[row]) &&
        ABS(samples->time[row] - time - 1) < nearest) {
      nearest = ABS(samples->time[row] - time - 1);
      function = sts_stacks_top(&capture->stacks, samples->stack[row])->function;
    }
  }
  return function;
}

static StsCause judge_wait(const StsThread *thread, guint32 row) {
  const StsRuns *runs = &thread->runs;
  StsCause cause = {STS_CAUSE_UNKNOWN, thread->channel.index};

  if (runs->category[row] == STS_CATEGORY_IO)
    return (StsCause){STS_CAUSE_DISK, cause.thread,
                      .path = find_last_item(&thread->file_operations, runs->end[row])};
  if (runs->category[row] == STS_CATEGORY_GPU)
    cause.kind = STS_CAUSE_GPU;
  else if (STS_SPARSE_GET(runs, resource, row) == QUOTA)
    cause.kind = STS_CAUSE_QUOTA;
  else if (runs->reason[row] == STS_REASON_SLEEP)
    cause.kind = STS_CAUSE_TIMER;
  else if (runs->readier[row] == STS_INTERRUPT)
    cause.kind = STS_CAUSE_INTERRUPT;
  return cause;
}

/* The threads on the way to an instant's cause. */
typedef struct {
  int length;
  StsThreadId threads[MAX_THREADS];
  gboolean is_stuck[MAX_THREADS], is_held_up[MAX_THREADS];
} Way;

static int find_on_way(const Way *way, StsThreadId id) {
  for (int i = 0; i < way->length; i++)
    if (way->threads[i] == id)
      return i;
  return -1;
}

static StsCause explain_instant(const StsCapture *capture, StsThreadId id, StsTime time, Way way);

static StsCause follow(const StsCapture *capture, StsThreadId next, StsTime time, Way way) {
  gboolean is_stuck = TRUE, is_held_up = FALSE;

  if (find_on_way(&way, next) < 0)
    return explain_instant(capture, next, time, way);
  for (int i = find_on_way(&way, next); i < way.length; i++) {
    is_stuck &= way.is_stuck[i];
    is_held_up |= way.is_held_up[i];
  }
  return (StsCause){is_stuck && is_held_up ? STS_CAUSE_DEADLOCK : STS_CAUSE_UNKNOWN,
                    way.threads[way.length - 1]};
}

static StsCause explain_instant(const StsCapture *capture, StsThreadId id, StsTime time, Way way) {
  const StsThread *thread = sts_capture_thread(capture, id);
  const StsRuns *runs = &thread->runs;
  StsThreadId holder = STS_NO_THREAD;
  gboolean is_read = FALSE;

  way.threads[way.length++] = id;
  for (guint32 row = 0; row < thread->edges.table.n_rows; row++) {
    if (holds((StsRange){thread->edges.start[row], thread->edges.end[row]}, time)) {
      holder = thread->edges.holder[row];
      is_read = !thread->edges.is_inferred[row];
    }
  }
  for (guint32 row = 0; row < runs->table.n_rows; row++) {
    StsResourceId resource = STS_SPARSE_GET(runs, resource, row);

    if (holds(sts_thread_run(thread, row), time)) {
      if (holder == STS_INTERRUPT)
        return (StsCause){STS_CAUSE_INTERRUPT, id};
      if (sts_is_thread(holder) && find_on_way(&way, holder) < 0)
        return explain_instant(capture, holder, time, way);
      return (StsCause){STS_CAUSE_EXECUTION, id,
                        find_function(capture, id, sts_thread_run(thread, row), time)};
    }
    if (!holds(sts_thread_stall(thread, row), time))
      continue;
    if (runs->readied[row] != STS_NO_TIME && time >= runs->readied[row])
      return (StsCause){resource == QUOTA ? STS_CAUSE_QUOTA : STS_CAUSE_PREEMPTION, id};
    if (holder == STS_NO_THREAD && resource != QUOTA && runs->reason[row] != STS_REASON_SLEEP)
      holder = runs->readier[row];
    if (!sts_is_thread(holder))
      return judge_wait(thread, row);
    way.is_stuck[way.length - 1] = is_read && (resource == LOCK || runs->readier[row] == STS_NO_THREAD);
    way.is_held_up[way.length - 1] = runs->category[row] != STS_CATEGORY_SLEEP;
    return follow(capture, holder, time, way);
  }
  if (time < thread->lifetime.start && sts_is_thread(thread->creator))
    return follow(capture, thread->creator, time, way);
  return (StsCause){STS_CAUSE_UNKNOWN, id};
}

static guint32 find_cause(const StsResultTable *table, StsCause wanted) {
  for (guint32 row = 0; row < table->n_rows; row++) {
    const StsCause *cause = sts_why_get_cause(table, row);
    if (cause->kind == wanted.kind && cause->thread == wanted.thread && cause->function == wanted.function &&
        cause->path == wanted.path)
      return row;
  }
  g_assert_not_reached();
}

static StsSelection *draw_selection(StsCapture *capture, GRand *rand) {
  g_autoptr(StsFilter) filter = sts_filter_new();

  if (g_rand_boolean(rand))
    filter->range =
        (StsRange){g_rand_int_range(rand, 0, LENGTH / 2), g_rand_int_range(rand, LENGTH / 2, LENGTH)};
  if (g_rand_boolean(rand))
    sts_filter_add(filter, STS_FACET_THREAD, g_rand_int_range(rand, 0, (int)capture->threads->len));
  if (g_rand_boolean(rand))
    sts_filter_add(filter, STS_FACET_MARKER, sts_capture_track(capture, 0)->items.name[0]);
  return sts_selection_new(capture, filter, NULL, NULL);
}

/* Unfolded, the table has the tree's rows from @next on, in order. Returns the one that follows them. */
static guint check_tree_rows(const StsResultTable *table, guint32 first, guint32 n_rows, guint depth,
                             guint next) {
  for (guint32 row = first; row < first + n_rows; row++) {
    const StsWhyRow *expected = &g_array_index(sts_why_tree_table_get_rows(table), StsWhyRow, next);
    guint32 first_child, n_children = table->children(table->source, row, &first_child);

    g_assert_true(sts_why_tree_table_get(table, row) == expected);
    g_assert_cmpuint(expected->depth, ==, depth);
    next = check_tree_rows(table, first_child, n_children, depth + 1, next + 1);
  }
  return next;
}

static void check_causes(StsSelection *selection, guint *kinds_seen) {
  const StsCapture *capture = selection->capture;
  g_autoptr(StsResultTable) table = sts_why_explain(selection, NULL, NULL);
  g_autofree StsTime *times = g_new0(StsTime, table->n_rows + 1);

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    StsSelectionCursor cursor = sts_selection_cursor(selection, id);
    StsRange life = sts_capture_thread(capture, id)->lifetime;
    for (StsTime time = life.start; time < life.end; time++)
      if (sts_selection_cursor_meets(&cursor, (StsRange){time, time + 1}))
        times[find_cause(table, explain_instant(capture, id, time, (Way){0}))]++;
  }
  StsTime sum = 0;
  for (guint32 row = 0; row < table->n_rows; row++) {
    g_assert_cmpint(sts_why_get_cause(table, row)->time, ==, times[row]);
    g_assert_cmpint(times[row], >=, MAX(times[row + 1], 1));
    sum += times[row];
    g_assert_cmpuint(sts_links_get_last(sts_why_get_cause(table, row)->chain)->element.owner, ==,
                     sts_why_get_cause(table, row)->thread);
    g_assert_cmpint(sts_why_get_cause(table, row)->chain->time, <=, times[row]);
    *kinds_seen |= 1U << sts_why_get_cause(table, row)->kind;
  }
  g_assert_cmpint(sum, ==, sts_selection_measure(selection));
  g_assert_cmpint(sum, ==, sts_why_get_total(table));

  g_autoptr(GArray) tree = sts_why_tree_new(table);
  for (guint i = 0; i < tree->len; i++)
    sum -= g_array_index(tree, StsWhyRow, i).depth == 0 ? g_array_index(tree, StsWhyRow, i).time : 0;
  g_assert_cmpint(sum, ==, 0);

  g_autoptr(StsResultTable) unfolding = sts_why_tree_table_new(table, g_array_ref(tree));
  g_assert_cmpuint(check_tree_rows(unfolding, 0, unfolding->n_rows, 0, 0), ==, tree->len);
}

static void test_causes(void) {
  guint kinds_seen = 0;

  for (guint32 seed = 0; seed < N_ROUNDS; seed++) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(StsCapture) capture = draw_capture(rand);
    g_autoptr(StsSelection) selection = draw_selection(capture, rand);

    check_causes(selection, &kinds_seen);
  }
  g_assert_cmpuint(kinds_seen, ==, (1U << STS_N_CAUSE_KINDS) - 1);
}

static void test_paths(void) {
  for (guint32 seed = 0; seed < N_ROUNDS; seed++) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(StsCapture) capture = draw_capture(rand);
    g_autoptr(StsCriticalPath) path = sts_critical_path_new(capture, sts_element_for_thread(0), NULL, NULL);
    StsTime time = sts_capture_thread(capture, 0)->lifetime.start;

    for (guint i = 0; i < path->steps->len; i++) {
      const StsCriticalStep *step = &g_array_index(path->steps, StsCriticalStep, i);
      g_assert_cmpint(step->range.start, ==, time);
      for (; time < step->range.end; time++)
        g_assert_cmpuint(step->element.owner, ==, explain_instant(capture, 0, time, (Way){0}).thread);
    }
    g_assert_cmpint(time, ==, sts_capture_thread(capture, 0)->lifetime.end);
  }
}

static StsTime sum_column(const StsResultTable *table, const char *name) {
  StsTime sum = 0;

  for (guint32 row = 0; row < table->n_rows; row++)
    sum += sts_result_table_get(table, row, sts_result_table_find_column(table, name)).number;
  return sum;
}

static void test_comparisons(void) {
  for (guint32 seed = 0; seed < N_ROUNDS; seed++) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(StsCapture) first = draw_capture(rand);
    g_autoptr(StsCapture) second = draw_capture(rand);
    g_autoptr(StsSelection) before = draw_selection(first, rand);
    g_autoptr(StsSelection) after = draw_selection(second, rand);
    g_autoptr(StsResultTable) changes = sts_compare(before, after, STS_TOPIC_CAUSES, NULL, NULL);

    g_assert_cmpint(sum_column(changes, "before"), ==, sts_selection_measure(before));
    g_assert_cmpint(sum_column(changes, "after"), ==, sts_selection_measure(after));
    for (StsTopic topic = 0; topic < STS_N_TOPICS; topic++) {
      g_autoptr(StsResultTable) same = sts_compare(before, before, topic, NULL, NULL);
      for (guint32 row = 0; row < same->n_rows; row++)
        g_assert_cmpint(sts_result_table_get(same, row, sts_result_table_find_column(same, "delta")).number,
                        ==, 0);
    }
  }
}

typedef struct {
  StsChain *chain;
  StsChainTally *whole, *brief;
} Tallies;

static guint32 get_group(StsThreadId thread, StsCauseKind kind) {
  return thread * STS_N_CAUSE_KINDS + kind;
}

static void tally_end(const StsChainEnd *end, gpointer data) {
  const Tallies *self = data;

  sts_chain_tally_add(self->whole, get_group(end->link.element.owner, end->kind), self->chain, end);
  sts_chain_tally_add(self->brief, get_group(end->link.element.owner, end->kind), self->chain, end);
}

/* A brief tally walks to its chains again, and must come to the links that the other has kept. */
static void test_brief_tally(void) {
  guint n_with_waits = 0;

  for (guint32 seed = 0; seed < N_ROUNDS; seed++) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(StsCapture) capture = draw_capture(rand);
    StsStepBudget budget = sts_step_budget_begin(NULL, 0);
    g_autoptr(StsChain) chain = sts_chain_new(capture, &budget);
    g_autoptr(StsChainTally) whole = sts_chain_tally_new(capture);
    g_autoptr(StsChainTally) brief = sts_chain_tally_new_brief(capture);

    for (StsThreadId id = 0; id < capture->threads->len; id++)
      sts_chain_walk(chain, id, sts_capture_thread(capture, id)->lifetime, tally_end,
                     &(Tallies){chain, whole, brief});
    for (guint32 group = 0; group < get_group(capture->threads->len, 0); group++) {
      g_autofree StsLinks *kept = sts_chain_tally_get_costliest(whole, group);
      g_autofree StsLinks *found = sts_chain_tally_get_costliest(brief, group);

      g_assert_cmpmem(found, found ? sizeof *found + found->n_links * sizeof(StsLink) : 0, kept,
                      kept ? sizeof *kept + kept->n_links * sizeof(StsLink) : 0);
      n_with_waits += kept && kept->n_links > 1;
    }
  }
  g_assert_cmpuint(n_with_waits, >, N_ROUNDS / 2);
}

/* Runs that come in bursts, and some that start together, mislead the guess at a row. */
static void test_rows(void) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);

  for (guint32 n_runs = 0; n_runs <= 6 * STS_BLOCK_ROWS; n_runs += n_runs % STS_BLOCK_ROWS == 1 ? 30 : 1) {
    g_autoptr(StsCapture) capture = sts_capture_new();
    StsThread *thread = sts_capture_add_thread(capture, 1);
    StsTime end = 1;

    for (guint32 row = 0; row < n_runs;
         row++, end += g_rand_int_range(rand, 0, 64) >> g_rand_int_range(rand, 0, 8))
      sts_thread_add_run(thread, end, STS_NO_CORE, 0);
    sts_thread_seal(thread);
    for (StsTime time = 0; time <= end; time++) {
      guint32 n_started = sts_thread_find_run(thread, time) + 1;

      g_assert_cmpuint(sts_thread_reach_row(thread, g_rand_int_range(rand, 0, (int)n_started + 1), time), ==,
                       n_started);
    }
  }
}

static gboolean has_overlap(const GArray *waits, StsHeldWait wait) {
  for (guint i = 0; i < waits->len; i++)
    if (g_array_index(waits, StsHeldWait, i).thread != wait.thread &&
        sts_range_overlap(g_array_index(waits, StsHeldWait, i).range, wait.range) > 0)
      return TRUE;
  return FALSE;
}

static void test_overlapping_waits(void) {
  guint n_spared = 0;

  for (guint32 seed = 0; seed < N_ROUNDS; seed++) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(GArray) waits = g_array_new(FALSE, FALSE, sizeof(StsHeldWait));
    StsRange bounds = {7, g_rand_int_range(rand, 8, 10 * LENGTH)};

    for (StsThreadId id = 0; id < seed % 4; id++) {
      for (StsHeldWait wait = {{bounds.start}, id}; wait.range.start < bounds.end;
           wait.range.start = wait.range.end) {
        StsTime length = g_rand_int_range(rand, 1, 100);

        wait.range.end = MIN(wait.range.start + length, bounds.end);
        g_array_append_vals(waits, &wait, g_rand_int_range(rand, 0, 3) == 0);
      }
    }
    g_autofree guint8 *marks = sts_held_waits_mark_overlaps(waits, bounds);
    for (guint i = 0; i < waits->len; i++) {
      g_assert_true(marks[i] || !has_overlap(waits, g_array_index(waits, StsHeldWait, i)));
      n_spared += !marks[i];
    }
  }
  g_assert_cmpuint(n_spared, >, N_ROUNDS);
}

/* Far deeper than a recursive walk could go. */
static void test_long_chain(void) {
  enum { N_THREADS = 100000 };
  g_autoptr(StsCapture) capture = sts_capture_new();

  capture->range = (StsRange){0, 10};
  for (StsThreadId id = 0; id < N_THREADS; id++) {
    StsThread *thread = sts_capture_add_thread(capture, (gint32)id + 1);
    thread->lifetime = capture->range;
    sts_thread_add_run(thread, 0, STS_NO_CORE, STS_RUN_STALLS);
    thread->runs.readied[0] = 10;
    thread->runs.readier[0] = id + 1 < N_THREADS ? id + 1 : STS_INTERRUPT;
  }
  g_autoptr(StsResultTable) table = sts_why_explain_range(capture, 0, capture->range, NULL, NULL);
  g_assert_cmpstr(sts_test_describe_table(table, "kind tid time"), ==, "interrupt 100000 10");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/why/causes", test_causes);
  g_test_add_func("/why/paths", test_paths);
  g_test_add_func("/why/comparisons", test_comparisons);
  g_test_add_func("/why/brief-tally", test_brief_tally);
  g_test_add_func("/why/rows", test_rows);
  g_test_add_func("/why/overlapping-waits", test_overlapping_waits);
  g_test_add_func("/why/long-chain", test_long_chain);
  return g_test_run();
}
