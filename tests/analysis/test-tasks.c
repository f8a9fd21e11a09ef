/* Tasks, their outliers, and the findings that come of them. */
#include "sts-crop.h"
#include "sts-facet-totals.h"
#include "sts-findings.h"
#include "sts-outliers.h"
#include "sts-save.h"
#include "sts-story.h"
#include "sts-task-stats.h"
#include "sts-test.h"

#define SERVE "app waits main>serve>c:epoll_wait kind=socket serves\n"
#define TOOLKIT "app waits main>gtk_main>c:poll kind=socket serves\n"

/* In milliseconds: "function start duration execution", and "open" where that holds. */
static void assert_tasks(StsCapture *capture, const char *wanted) {
  const StsThread *thread = sts_test_thread(capture, "app");
  const StsItems *tasks = &thread->tasks;
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint32 row = 0; row < tasks->table.n_rows; row++) {
    StsRange range = sts_items_range(tasks, row);
    g_string_append_printf(
        text, "%s%s %d %d %d%s", row > 0 ? "|" : "", sts_capture_string(capture, tasks->name[row]),
        (int)(range.start / STS_MILLISECOND % 1000), (int)(sts_range_length(range) / STS_MILLISECOND),
        (int)(sts_thread_sum(thread, range).execution / STS_MILLISECOND),
        tasks->flags[row] & STS_ITEM_OPEN ? " open" : "");
  }
  g_assert_cmpstr(text->str, ==, wanted);
  sts_test_check_capture(capture);
}

static StsCapture *load_requests(const char *ending) {
  g_autofree char *story = g_strconcat("0 app starts\n"
                                       "5 " SERVE "10 interrupt wakes app\n"
                                       "11 " SERVE "20 interrupt wakes app\n"
                                       "21 app waits main>serve>handle>query>c:nanosleep kind=timer\n"
                                       "30 timer wakes app\n"
                                       "31 " SERVE "40 interrupt wakes app\n"
                                       "41 app samples main>serve>handle>render>escape\n"
                                       "42 app samples main>serve>handle>render>escape\n"
                                       "43 app samples main>serve>handle>render>format\n"
                                       "44 " SERVE "50 interrupt wakes app\n"
                                       "51 app samples main>serve>handle>parse\n"
                                       "52 " SERVE "60 interrupt wakes app\n",
                                       ending, NULL);

  return sts_story_load(story);
}

#define REQUESTS "serve 10 1 1|query 20 11 2|render 40 4 4|handle 50 2 2"

static void test_edges(void) {
  g_autoptr(StsCapture) exits = load_requests("70 app exits\n80 all ends\n");
  g_autoptr(StsCapture) hangs =
      load_requests("61 app waits main>serve>flush>c:pthread_mutex_lock futex=64 kind=lock\n80 all ends\n");
  g_autoptr(StsCapture) leaves = load_requests("61 app waits main>c:pause kind=timer\n80 all ends\n");

  assert_tasks(exits, REQUESTS);
  assert_tasks(hangs, REQUESTS "|flush 60 20 1 open");
  assert_tasks(leaves, REQUESTS);
  g_assert_cmpstr(sts_test_list(exits, STS_ITEMS_MARKERS, "name"), ==, "");
}

static void test_request_out(void) {
  g_autoptr(StsCapture) capture = load_requests("61 app waits main>serve>c:epoll_wait kind=socket asks\n"
                                                "70 interrupt wakes app\n"
                                                "73 " SERVE "80 all ends\n");

  assert_tasks(capture, REQUESTS "|serve 60 1 1|serve 70 3 3");
}

/* Too few waits are left in the range to tell a loop. */
static void test_range(void) {
  g_autoptr(StsCapture) whole = load_requests("70 app exits\n");
  StsTime start = whole->range.start;
  g_autoptr(StsCapture) part =
      sts_crop(whole, (StsRange){start + 25 * STS_MILLISECOND, start + 42 * STS_MILLISECOND});
  const char *path = sts_test_write("range.stallscope", "", 0);

  g_assert_true(sts_save(part, STS_ALL_TIME, path, NULL, NULL));
  g_autoptr(StsCapture) stored = sts_load(&(StsLoadOptions){path}, NULL, NULL);
  assert_tasks(stored, "query 25 6 1|render 40 2 2 open");
}

static StsSelection *select_name(StsCapture *capture, StsFacet facet, const char *name) {
  g_autoptr(StsFilter) filter = sts_filter_new();

  if (name)
    sts_filter_add(filter, facet, sts_strings_find(capture->strings, name));
  return sts_selection_new(capture, filter, NULL, NULL);
}

static void test_filter(void) {
  g_autoptr(StsCapture) capture = load_requests("70 app exits\n");
  g_autoptr(StsSelection) all = select_name(capture, STS_FACET_TASK, NULL);
  g_autoptr(StsSelection) loop = select_name(capture, STS_FACET_TASK, "serve");
  g_autoptr(StsSelection) query = select_name(capture, STS_FACET_TASK, "query");
  g_autoptr(StsResultTable) stats = sts_task_stats_new(all, NULL, NULL);
  g_autoptr(StsResultTable) list = sts_list_new(query, STS_ITEMS_TASKS, NULL, NULL);
  g_autoptr(StsFacetTotals) totals = sts_facet_totals_new(query, STS_FACET_BIT(STS_FACET_TASK), NULL, NULL);

  g_assert_cmpint(sts_selection_measure(loop), ==, 18 * STS_MILLISECOND);
  g_assert_cmpint(sts_selection_measure(query), ==, 11 * STS_MILLISECOND);
  g_assert_cmpint(
      sts_facet_totals_find(totals, STS_FACET_TASK, sts_strings_find(capture->strings, "serve")).time, ==,
      18 * STS_MILLISECOND);
  g_assert_cmpstr(sts_test_describe_table(stats, "name count"), ==, "serve 4|query 1|render 1|handle 1");
  g_assert_cmpstr(sts_test_describe_table(list, "function loop stalled_ns"), ==, "query serve 9000000");
}

/* Turns of 1 ms every 200 ms, but for @n_hitches that go as @hitch tells, in times from their starts. */
static StsCapture *load_loop(const char *idle, int n_turns, int n_hitches, const char *hitch, int length) {
  g_autoptr(GString) story = g_string_new("0 app starts\n0 app/saver starts\n");

  g_string_append_printf(story, "1 %s", idle);
  for (int turn = 1; turn <= n_turns; turn++) {
    g_auto(GStrv) lines = g_strsplit(turn <= n_hitches ? hitch : "", "\n", -1);

    g_string_append_printf(story, "%d timer wakes app\n", turn * 200);
    for (char **line = lines; *line; line++) {
      char *rest;
      int time = (int)g_ascii_strtoll(*line, &rest, 10);
      g_string_append_printf(story, "%d%s\n", turn * 200 + time, rest);
    }
    g_string_append_printf(story, "%d %s", turn * 200 + (turn <= n_hitches ? length : 1), idle);
  }
  g_string_append_printf(story, "%d all ends\n", n_turns * 200 + 199);
  return sts_story_load(story->str);
}

/* Takes @capture. */
static void assert_findings(StsCapture *capture, const char *wanted) {
  g_autoptr(StsSelection) selection = select_name(capture, STS_FACET_TASK, NULL);
  g_autoptr(GArray) findings = sts_findings_collect(selection, capture->target, NULL, NULL);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < findings->len; i++) {
    const StsFinding *finding = &g_array_index(findings, StsFinding, i);
    g_string_append_printf(text, "%s%s %d %s", i > 0 ? " | " : "", sts_finding_kinds[finding->kind].term.name,
                           (int)(finding->cost / STS_MILLISECOND),
                           sts_story_tell_chain(capture, finding->chain));
  }
  g_assert_cmpstr(text->str, ==, wanted);
  g_object_unref(capture);
}

#define WORK "5 app samples main>serve>handle>rebuild"
#define LOCK(loop, until) \
  "1 app waits main>" loop ">update>c:pthread_mutex_lock futex=64 kind=lock name=world other=app/saver\n" \
  "5 app/saver samples work>save\n" until " app/saver wakes app"

static void test_hitches(void) {
  assert_findings(load_loop(SERVE, 40, 2, WORK, 41), "slow-task 80 app:rebuild:runs");
  assert_findings(load_loop(SERVE, 40, 2, WORK, 15), "");
  assert_findings(load_loop(SERVE, 40, 15, WORK, 41), "");
  assert_findings(load_loop("app waits start>VMThread::run>c:poll kind=socket serves\n", 40, 2, WORK, 41),
                  "");
  assert_findings(load_loop(SERVE, 40, 1, LOCK("serve", "51"), 51),
                  "slow-task 50 app:update:lock(world) > saver:save:runs");
}

static void test_freezes(void) {
  assert_findings(load_loop(TOOLKIT, 3, 2, "5 app samples main>gtk_main>load", 150),
                  "freeze 300 app:load:runs");
  assert_findings(load_loop(TOOLKIT, 3, 2, "5 app samples main>gtk_main>load", 90), "");
  assert_findings(sts_story_load("0 app starts\n"
                                 "100 app samples main>build_window\n"
                                 "200 app waits main>gtk_main>connect>c:read kind=socket asks\n"
                                 "200 interrupt wakes app\n"
                                 "300 app samples main>gtk_main>draw\n"
                                 "500 " TOOLKIT "510 timer wakes app\n511 " TOOLKIT
                                 "520 timer wakes app\n521 " TOOLKIT "600 all ends\n"),
                  "freeze 300 app:draw:runs");
  assert_findings(load_loop(SERVE, 3, 2, WORK, 150), "");
  /* The lock's finding has that time, unless it is too small to be listed. */
  assert_findings(load_loop(TOOLKIT, 4, 1, LOCK("gtk_main", "121"), 121),
                  "contended-lock 120 app:update:lock(world) > saver:save:runs");
  assert_findings(load_loop(TOOLKIT, 40, 1, LOCK("gtk_main", "121"), 121),
                  "freeze 121 app:update:lock(world) > saver:save:runs");
}

static void test_outliers(void) {
  g_autoptr(StsCapture) capture = load_loop(SERVE, 12, 2, LOCK("serve", "31"), 33);
  g_autoptr(StsCapture) even = load_loop(SERVE, 12, 0, "", 0);
  g_autoptr(StsSelection) all = select_name(capture, STS_FACET_TASK, NULL);
  g_autoptr(StsSelection) all_even = select_name(even, STS_FACET_TASK, NULL);
  g_autoptr(StsResultTable) causes = sts_outliers_new(all, NULL, NULL);
  g_autoptr(StsResultTable) none = sts_outliers_new(all_even, NULL, NULL);

  g_assert_cmpuint(sts_outliers_get(causes)->n_slow, ==, 2);
  g_assert_cmpuint(sts_outliers_get(causes)->n_usual, ==, 10);
  g_assert_cmpstr(sts_test_describe_table(causes, "kind thread slow_ns usual_ns delta_ns"), ==,
                  "execution saver 30000000 0 30000000|execution app 3000000 1000000 2000000");
  g_assert_cmpstr(
      sts_story_tell_chain(
          capture, sts_result_table_get(causes, 0, sts_result_table_find_column(causes, "chain")).chain),
      ==, "app:update:lock(world) > saver:save:runs");
  g_assert_cmpuint(none->n_rows, ==, 0);
  g_assert_cmpuint(sts_outliers_get(none)->n_usual, ==, 12);
}

static void test_outliers_without_switches(void) {
  g_autoptr(GString) json = g_string_new("[{'ph':'X','name':'decode','pid':1,'tid':1,'ts':1,'dur':80}");

  for (int i = 0; i < 6; i++)
    g_string_append_printf(json, ",{'ph':'X','name':'Draw','pid':1,'tid':1,'ts':%d,'dur':%d}", i * 100,
                           i == 0 ? 91 : 10);
  g_autoptr(StsCapture) capture = sts_test_load_text(g_strdelimit(g_string_append(json, "]")->str, "'", '"'));
  g_autoptr(StsSelection) draws = select_name(capture, STS_FACET_MARKER, "Draw");
  g_autoptr(StsResultTable) causes = sts_outliers_new(draws, NULL, NULL);

  g_assert_cmpstr(sts_test_describe_table(causes, "function delta_ns"), ==, "decode 80000|Draw 1000");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/tasks/edges", test_edges);
  g_test_add_func("/tasks/request-out", test_request_out);
  g_test_add_func("/tasks/range", test_range);
  g_test_add_func("/tasks/filter", test_filter);
  g_test_add_func("/tasks/hitches", test_hitches);
  g_test_add_func("/tasks/freezes", test_freezes);
  g_test_add_func("/tasks/outliers", test_outliers);
  g_test_add_func("/tasks/outliers-without-switches", test_outliers_without_switches);
  return g_test_run();
}
