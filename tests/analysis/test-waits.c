/* Lost time by resource, the wait-for graph and its layout, and what two captures are aligned on. */
#include "sts-alignment.h"
#include "sts-story.h"
#include "sts-test.h"
#include "sts-thread-changes.h"
#include "sts-wait-graph-labels.h"
#include "sts-wait-picture.h"
#include "sts-waits-table.h"

#define MS STS_MILLISECOND
#define LOCK(name, address, holder) \
  "work>c:pthread_mutex_lock futex=" #address " kind=lock name=" name " other=" holder "\n"

#define CONVOY \
  "0 app starts\n0 app/long starts\n0 app/short starts\n0 app/pool starts\n" \
  "1 app/pool waits serve>c:epoll_wait kind=socket serves\n" \
  "2 app/short waits " LOCK("table", 64, "app/long") "3 app waits " LOCK( \
      "table", 64, "app/long") "80 app/long wakes app/short\n81 app/short wakes app\n100 all ends\n"

#define DEADLOCK \
  "0 app starts\n0 app/w1 starts\n0 app/w2 starts\n0 app/audit starts\n" \
  "10 app/w1 waits " LOCK("right", 64, "app/w2") "20 app/w2 waits " LOCK( \
      "left", 128, "app/w1") "25 app/audit waits " LOCK("left", 128, "app/w1") "50 all ends\n"

static StsSelection *select_all(StsCapture *capture, StsRange range) {
  g_autoptr(StsFilter) filter = sts_filter_new();

  filter->range = range;
  return sts_selection_new(capture, filter, NULL, NULL);
}

static StsWaitTally *tally_story(const char *story, StsRange range) {
  g_autoptr(StsCapture) capture = sts_story_load(story);
  g_autoptr(StsSelection) selection = select_all(capture, range);

  return sts_wait_tally_new(selection, NULL, NULL);
}

typedef struct {
  const char *name, *story;
  const char
      *edges; /* waiter, kind, resource, holder, milliseconds, count; "?" for a guess, "!" for a deadlock */
} Case;

static const Case cases[] = {
    {"convoy", CONVOY, "short lock table long 78 1|app lock table long 77 1|app lock table short 1 1"},
    {"deadlock", DEADLOCK, "w1 lock right w2 40 1!|w2 lock left w1 30 1!|audit lock left w1 25 1"},
    {"guessed-holder",
     "0 app starts\n0 app/reader starts\n1 app waits main>write>c:pthread_rwlock_wrlock futex=64\n"
     "80 app/reader wakes app\n100 all ends\n",
     "app lock 0x40 reader 79 1?"},
    {"retries",
     "0 app starts\n0 other starts\n"
     "2 app waits main>busy>c:nanosleep kind=file-lock name=/db key=7 other=other polls\n12 timer wakes app\n"
     "12 app waits main>busy>c:nanosleep kind=file-lock name=/db key=7 other=other polls\n32 timer wakes app\n"
     "40 all ends\n",
     "app file-lock /db other 30 1"},
    {"deadlock-of-waits-that-could-be-idle",
     "0 app starts\n1 app forks tool\n2 app waits main>finish>c:wait4 kind=child other=tool\n"
     "3 tool waits main>emit>c:write kind=pipe name=out other=app asks\n52 all ends\n",
     "app child tool tool 50 1!|tool pipe out app 49 1!"},
    {"critical-path",
     "0 make starts\n1 make forks cc\n2 make waits main>c:wait4 kind=child other=cc\n3 cc forks gen\n"
     "4 cc waits main>c:wait4 kind=child other=gen\n40 gen wakes cc\n40 gen exits\n50 cc wakes make\n"
     "50 cc exits\n51 make exits\n52 all ends\n",
     "make child cc cc 48 1|cc child gen gen 36 1"},
    {"through-a-shell",
     "0 app starts\n1 app forks sh\n2 app waits main>c:wait4 kind=child other=sh\n3 sh forks gen\n"
     "4 sh waits main>c:wait4 kind=child other=gen\n40 gen wakes sh\n40 gen exits\n41 sh wakes app\n"
     "41 sh exits\n51 app exits\n52 all ends\n",
     "app child sh gen 36 1|sh child gen gen 36 1|app child sh sh 3 1"},
    {"pace-is-kept",
     "0 app starts\n1 app waits main>c:nanosleep kind=timer\n10 timer wakes app\n"
     "11 app waits main>c:nanosleep kind=timer\n20 timer wakes app\n21 app waits main>c:nanosleep kind=timer\n"
     "30 timer wakes app\n31 app exits\n32 all ends\n",
     ""},
};

static void test_case(gconstpointer data) {
  const Case *story = data;
  g_autoptr(StsWaitTally) tally = tally_story(story->story, STS_ALL_TIME);
  const StsCapture *capture = tally->capture;
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint32 i = 0; i < tally->edges->len; i++) {
    const StsWaitEdge *edge = sts_wait_tally_get_edge(tally, i);
    StsWait wait = sts_wait_tally_get_awaited(tally, edge->awaited)->wait;

    g_string_append_printf(
        text, "%s%s %s %s %s %d %u%s%s", i > 0 ? "|" : "",
        sts_capture_thread(capture, edge->waiter)->channel.name, sts_wait_kinds[wait.kind].name,
        sts_capture_string(capture, sts_capture_resource(capture, wait.resource)->name),
        sts_is_thread(edge->holder) ? sts_capture_thread(capture, edge->holder)->channel.name : "-",
        (int)(edge->lost.time / MS), edge->lost.count, sts_wait_sum_is_inferred(&edge->lost) ? "?" : "",
        edge->lost.is_deadlocked ? "!" : "");
  }
  g_assert_cmpstr(text->str, ==, story->edges);
}

static void test_table(void) {
  const char *fields =
      "name lost_ns count longest.duration_ns waiter_count holder_count holder.name holder.time_ns";
  g_autoptr(StsWaitTally) whole = tally_story(CONVOY, STS_ALL_TIME);
  g_autoptr(StsWaitTally) part = tally_story(CONVOY, (StsRange){STS_SECOND + 70 * MS, STS_SECOND + 80 * MS});
  g_autoptr(StsResultTable) whole_table = sts_waits_table_new(whole);
  g_autoptr(StsResultTable) part_table = sts_waits_table_new(part);

  g_assert_cmpstr(sts_test_describe_table(whole_table, fields), ==,
                  "table 156000000 2 78000000 2 2 long 155000000");
  g_assert_cmpstr(sts_test_describe_table(part_table, fields), ==,
                  "table 20000000 2 10000000 2 1 long 20000000");
}

/* Filtering by a resource keeps all of its time, and waiting is never more than the time stalled. */
static void test_narrowing(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/analysis/data/contended-lock.faulty.stallscope");
  g_autoptr(StsSelection) all = select_all(capture, STS_ALL_TIME);
  g_autoptr(StsWaitTally) tally = sts_wait_tally_new(all, NULL, NULL);
  guint32 row = 0;

  while (sts_wait_tally_get_awaited(tally, row)->wait.kind != STS_WAIT_LOCK)
    row++;
  g_autoptr(StsFilter) filter = sts_filter_new();
  sts_wait_tally_narrow(tally, &row, 1, filter);
  g_autoptr(StsSelection) narrowed = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(StsWaitTally) rest = sts_wait_tally_new(narrowed, NULL, NULL);

  g_assert_cmpint(sts_wait_tally_get_awaited(rest, 0)->lost.time, ==,
                  sts_wait_tally_get_awaited(tally, row)->lost.time);
  g_assert_cmpint(rest->lost, ==, sts_selection_measure(narrowed));
}

static char *tell_edges(const StsWaitGraph *graph) {
  GString *text = g_string_new(NULL);

  for (guint i = graph->n_nodes; i < graph->parts->len; i++) {
    const StsGraphPart *edge = sts_wait_graph_get(graph, i);
    g_autofree char *from = sts_wait_graph_title(graph, edge->from);
    g_autofree char *to = sts_wait_graph_title(graph, edge->to);
    g_autofree char *time = sts_wait_graph_title(graph, i);

    g_string_append_printf(text, "%s > %s: %s%s\n", from, to, time, edge->lost.is_deadlocked ? "!" : "");
  }
  return g_string_free(text, FALSE);
}

static void check_graph(const char *story, const char *expected) {
  g_autoptr(StsWaitTally) tally = tally_story(story, STS_ALL_TIME);
  g_autoptr(StsWaitPicture) picture = sts_wait_picture_new(tally);
  g_autofree char *edges = tell_edges(picture->graph);
  guint n_parts = picture->graph->parts->len;
  g_autoptr(GArray) reached = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint)), 1);
  g_autofree guint8 *is_reached = g_new0(guint8, n_parts);

  g_assert_cmpstr(edges, ==, expected);
  g_assert_cmpuint(picture->layout->n_crossings, ==, 0);
  is_reached[0] = TRUE;
  for (guint i = 0; i < reached->len; i++) {
    for (int key = 0; key < 4; key++) {
      guint next = sts_wait_picture_step(picture, g_array_index(reached, guint, i), (key == 0) - (key == 1),
                                         (key == 2) - (key == 3));
      g_array_append_vals(reached, &next, !is_reached[next]);
      is_reached[next] = TRUE;
    }
  }
  g_assert_cmpuint(reached->len, ==, n_parts);
  for (guint part = 0; part < n_parts; part++) {
    StsBox box = picture->boxes[part];
    g_assert_cmpuint(
        sts_wait_picture_pick(picture, (box.left + box.right) / 2.0, (box.top + box.bottom) / 2.0), ==, part);
  }
}

static void test_graph_of_deadlock(void) {
  check_graph(DEADLOCK, "left > w1 (101): Σ 55.00 ms!\n"
                        "w1 (101) > right: 40.00 ms!\n"
                        "right > w2 (102): 40.00 ms!\n"
                        "w2 (102) > left: 30.00 ms!\n"
                        "audit (103) > left: 25.00 ms\n");
}

/* Like threads and locks merge, but not the holder that all wait for; unlike threads are summed. */
static void test_graph_of_crowd(void) {
  enum { N_THREADS = 200 };
  g_autoptr(GString) story = g_string_new("0 app starts\n0 app/w0 starts\n");

  for (int i = 1; i <= N_THREADS; i++)
    g_string_append_printf(story, "0 app/w%d starts\n0 app/%c%c starts\n", i, 'a' + i % 20, 'a' + i / 20);
  for (int i = 1; i <= N_THREADS; i++)
    g_string_append_printf(
        story, "0 app/w%d waits " LOCK("shard%d", % d, "app/w0") "0 app/%c%c waits " LOCK("log", 8, "app"), i,
        64 * i, i, 'a' + i % 20, 'a' + i / 20);
  g_string_append(story, "10 all ends\n");
  check_graph(story->str, "200 × w# > shard1 and 199 others: Σ 2.000 s\n"
                          "shard1 and 199 others > w0 (101): Σ 2.000 s\n"
                          "log > app (100): Σ 2.000 s\n"
                          "199 other threads > log: Σ 1.990 s\n"
                          "ba (103) > log: 10.00 ms\n");
}

static void check_layout(const StsGraphLayout *layout, guint n_nodes) {
  for (guint i = 0; i < layout->segments->len; i++)
    g_assert_cmpuint(sts_graph_layout_slot(layout, sts_graph_layout_segment(layout, i)->left)->layer + 1, ==,
                     sts_graph_layout_slot(layout, sts_graph_layout_segment(layout, i)->right)->layer);
  for (guint i = 0; i < n_nodes; i++) {
    const StsSlot *node = sts_graph_layout_slot(layout, i);

    g_assert_cmpfloat(ABS(node->y - layout->height / 2), <=, (layout->height - STS_NODE_HEIGHT) / 2 + 0.01);
    for (guint j = i + 1; j < layout->slots->len; j++)
      if (sts_graph_layout_slot(layout, j)->layer == node->layer)
        g_assert_cmpfloat(ABS(sts_graph_layout_slot(layout, j)->y - node->y), >,
                          STS_NODE_HEIGHT / (j < n_nodes ? 1 : 2.0));
  }
}

/* The first arcs make a tree, which needs no crossing; the others make cycles. */
static void test_layout(void) {
  enum { N_NODES = 12, N_ARCS = 18, N_ROUNDS = 30 };

  for (guint32 seed = 0; seed < N_ROUNDS; seed++) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    StsArc arcs[N_ARCS];

    for (guint i = 0; i < N_ARCS; i++) {
      guint to = i % (N_NODES - 1) + 1, from = g_rand_int_range(rand, 0, (int)to);
      arcs[i] = i < N_NODES - 1 ? (StsArc){from, to, 1} : (StsArc){to, from, 1};
    }
    g_autoptr(StsGraphLayout) tree = sts_graph_layout_new(N_NODES, arcs, N_NODES - 1);
    g_autoptr(StsGraphLayout) tangle = sts_graph_layout_new(N_NODES, arcs, N_ARCS);

    check_layout(tree, N_NODES);
    check_layout(tangle, N_NODES);
    g_assert_cmpuint(tree->n_crossings, ==, 0);
  }
}

/* Comparing. */

static StsSelection *select_frames(const int *durations, int n_frames) {
  g_autoptr(GString) json =
      g_string_new("[{\"ph\":\"X\",\"name\":\"Load\",\"pid\":1,\"tid\":2,\"ts\":0,\"dur\":9000}");

  for (int i = 0; i < n_frames; i++)
    g_string_append_printf(json, ",{\"ph\":\"X\",\"name\":\"Step\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":%d}",
                           100 * i, durations[i]);
  g_autoptr(StsCapture) capture = sts_test_load_text(g_string_append_c(json, ']')->str);
  return select_all(capture, STS_ALL_TIME);
}

/* Both have one outlier of the same length, which is therefore no change. */
static void test_alignment(void) {
  g_autoptr(StsSelection) before = select_frames((int[]){10, 90, 12, 11, 13}, 5);
  g_autoptr(StsSelection) after = select_frames((int[]){11, 12, 50, 10, 90}, 5);
  g_autoptr(StsAlignment) alignment = sts_alignment_new((StsSelection *[]){before, after}, NULL, NULL);
  const StsSharedSeries *steps = sts_alignment_get(alignment, 0);

  g_assert_cmpuint(alignment->series->len, ==, 2);
  g_assert_cmpstr(sts_capture_string(before->capture, steps->stats[0]->name), ==, "Step");
  g_assert_cmpmem(steps->typical, sizeof steps->typical, ((guint32[]){2, 1}), sizeof steps->typical);
  g_assert_cmpmem(steps->slowest, sizeof steps->slowest, ((guint32[]){1, 4}), sizeof steps->slowest);
  g_assert_cmpmem(steps->most_changed, sizeof steps->most_changed, ((guint32[]){4, 2}),
                  sizeof steps->most_changed);
  g_assert_cmpuint(sts_shared_series_find_nearest(steps, 0, before->capture->range.start + 240000), ==, 2);
  g_assert_cmpuint(sts_shared_series_find_nearest(steps, 0, before->capture->range.start + 260000), ==, 3);
}

static void test_thread_changes(void) {
  g_autoptr(StsCapture) earlier =
      sts_story_load("0 app starts\n0 app/short starts\n0 app/long starts\n2 app/short waits " LOCK(
          "table", 64, "app/long") "30 app/long wakes app/short\n100 all ends\n");
  g_autoptr(StsCapture) later = sts_story_load(CONVOY);
  g_autoptr(StsSelection) before = select_all(earlier, STS_ALL_TIME);
  g_autoptr(StsSelection) after = select_all(later, STS_ALL_TIME);
  g_autofree StsThreadChange *changes = sts_compare_threads(before, after, NULL, NULL);
  const StsThreadChange *waiter = &changes[sts_test_thread(later, "short")->channel.index];
  const StsThreadChange *holder = &changes[sts_test_thread(later, "long")->channel.index];

  g_assert_cmpint(waiter->lost, ==, 50 * MS);
  g_assert_cmpint(waiter->execution, ==, -50 * MS);
  g_assert_true(holder->lost == 0 && holder->execution == 0);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = g_strconcat("/waits/", cases[i].name, NULL);
    g_test_add_data_func(path, &cases[i], test_case);
  }
  g_test_add_func("/waits/table", test_table);
  g_test_add_func("/waits/narrowing", test_narrowing);
  g_test_add_func("/waits/graph/deadlock", test_graph_of_deadlock);
  g_test_add_func("/waits/graph/crowd", test_graph_of_crowd);
  g_test_add_func("/waits/graph/layout", test_layout);
  g_test_add_func("/waits/compare/alignment", test_alignment);
  g_test_add_func("/waits/compare/threads", test_thread_changes);
  return g_test_run();
}
