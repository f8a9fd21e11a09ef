/* The program is the process tree, and the default scope. */
#include "sts-facet-totals.h"
#include "sts-process-tree.h"
#include "sts-program.h"
#include "sts-save.h"
#include "sts-test.h"

#define AT(task, pid, core, ms) " " task " (" #pid ") [00" #core "] d..2. 1.0" #ms "000: "
#define NEW(pid, name, flags) \
  "task_newtask: pid=" #pid " comm=" name " clone_flags=" #flags " oom_score_adj=0\n"
#define SWITCH(from, from_tid, state, to, to_tid) \
  "sched_switch: prev_comm=" from " prev_pid=" #from_tid " prev_prio=120 prev_state=" state \
  " ==> next_comm=" to " next_pid=" #to_tid " next_prio=120\n"

/* A script starts a timer and a game, and ends. The game starts a thread, and a tool by way of a shell. */
// clang-format off
static const char story[] =
    AT("<idle>-0", 0, 0, 00) SWITCH("swapper/0", 0, "R", "sh", 10)
    AT("<idle>-0", 0, 1, 00) SWITCH("swapper/1", 0, "R", "noise", 20)
    AT("sh-10", 10, 0, 01) NEW(11, "sleep", 1200000)
    AT("sh-10", 10, 0, 02) NEW(12, "game", 1200000)
    AT("sh-10", 10, 0, 03) SWITCH("sh", 10, "Z", "sleep", 11)
    AT("sleep-11", 11, 0, 04) SWITCH("sleep", 11, "S", "game", 12)
    AT("game-12", 12, 0, 10) NEW(13, "worker", 3d0f00)
    AT("game-12", 12, 0, 11) NEW(14, "dash", 1200000)
    AT("game-12", 12, 0, 20) SWITCH("game", 12, "S", "dash", 14)
    AT("game-12", 12, 0, 20) "<stack trace>\n => do_wait\n"
    AT("dash-14", 14, 0, 21) NEW(15, "tool", 1200000)
    AT("dash-14", 14, 0, 22) SWITCH("dash", 14, "Z", "tool", 15)
    AT("tool-15", 15, 0, 30) SWITCH("tool", 15, "S", "worker", 13)
    AT("tool-15", 15, 0, 30) "<stack trace>\n => pipe_read\n"
    AT("worker-13", 12, 0, 35) SWITCH("worker", 13, "S", "swapper/0", 0)
    AT("noise-20", 20, 1, 40) SWITCH("noise", 20, "S", "swapper/1", 0);
// clang-format on

static StsCapture *load_story(void) {
  StsCapture *capture = sts_test_load_text(story);

  capture->target = sts_test_thread(capture, "sh")->process;
  return capture;
}

static const char *name_selected(StsCapture *capture, const StsFilter *filter) {
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(StsResultTable) threads = sts_list_new(selection, STS_ITEMS_THREADS, NULL, NULL);

  return sts_test_describe_table(threads, "name");
}

static const char *name_program(StsCapture *capture, guint32 root) {
  g_autoptr(StsFilter) filter = sts_filter_new();

  filter->program = root;
  return name_selected(capture, filter);
}

static const char *name_main(const StsCapture *capture) {
  return sts_capture_process(capture, sts_program_find_main(capture, capture->target))->name;
}

static void test_tree(void) {
  g_autoptr(StsCapture) capture = load_story();
  g_autofree guint8 *marks = sts_program_mark_threads(capture, capture->target);

  for (StsThreadId id = 0; id < capture->threads->len; id++)
    g_assert_cmpint(marks[id], ==, sts_capture_thread(capture, id)->tid != 20);
  g_assert_cmpstr(name_main(capture), ==, "game");
  g_assert_cmpstr(name_program(capture, capture->target), ==, "game|worker|tool");
  g_assert_cmpstr(name_program(capture, sts_test_thread(capture, "game")->process), ==, "game|worker|tool");
  g_assert_cmpstr(name_program(capture, sts_test_thread(capture, "dash")->process), ==, "tool");
  g_assert_cmpstr(name_program(capture, sts_test_thread(capture, "sleep")->process), ==, "sleep");
}

static void test_filters(void) {
  g_autoptr(StsCapture) capture = load_story();
  g_autoptr(StsFilter) filter = sts_filter_new();

  filter->program = capture->target;
  sts_filter_add(filter, STS_FACET_THREAD, sts_test_thread(capture, "tool")->channel.index);
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(StsFacetTotals) totals =
      sts_facet_totals_new(selection, STS_FACET_BIT(STS_FACET_THREAD), NULL, NULL);
  g_assert_cmpint(totals->whole[STS_FACET_THREAD], ==, (38 + 30 + 19) * STS_MILLISECOND);

  sts_filter_add(filter, STS_FACET_THREAD, sts_test_thread(capture, "noise")->channel.index);
  g_assert_cmpstr(name_selected(capture, filter), ==, "noise|tool");
}

static void test_range_after_the_root(void) {
  g_autoptr(StsCapture) whole = load_story();
  const char *path = sts_test_write("range.stallscope", "", 0);

  g_assert_true(
      sts_save(whole, (StsRange){1025 * STS_MILLISECOND, 1038 * STS_MILLISECOND}, path, NULL, NULL));
  g_autoptr(StsCapture) part = sts_load(&(StsLoadOptions){.path = path}, NULL, NULL);
  g_assert_cmpstr(sts_capture_process(part, part->target)->name, ==, "sh");
  g_assert_cmpstr(name_main(part), ==, "game");
  g_assert_cmpstr(name_program(part, part->target), ==, "game|worker|tool");
}

/* As a file of version 1 has it. */
static void forget_births(StsCapture *capture) {
  capture->format = "stallscope";
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    sts_capture_thread(capture, id)->creator = STS_NO_THREAD;
  for (guint32 i = 0; i < capture->processes->len; i++)
    sts_capture_process(capture, i)->parent = STS_NO_PROCESS;
}

static void test_told_by_stacks(void) {
  g_autoptr(StsCapture) capture = load_story();

  forget_births(capture);
  g_assert_true(sts_processes_link(capture, NULL));
  g_assert_cmpstr(name_program(capture, capture->target), ==, "game|worker|tool");

  forget_births(capture);
  capture->target = STS_NO_PROCESS;
  sts_processes_link(capture, NULL);
  g_assert_cmpstr(name_program(capture, capture->target), ==, "game|worker|tool");

  /* Everything was recorded. */
  forget_births(capture);
  sts_test_thread(capture, "tool")->kind = STS_KIND_KERNEL;
  g_assert_false(sts_processes_link(capture, NULL));
}

static void test_told_by_table(void) {
  g_autoptr(StsCapture) capture = load_story();
  g_auto(StsIdMap) parents = {0};

  sts_id_map_set(&parents, 20, 19);
  sts_id_map_set(&parents, 19, 10);
  sts_processes_link(capture, &parents);
  g_assert_cmpstr(name_program(capture, capture->target), ==, "noise|game|worker|tool");

  sts_capture_process(capture, sts_test_thread(capture, "noise")->process)->name = "stallscope-cli";
  sts_processes_link(capture, &parents);
  g_assert_cmpstr(name_program(capture, capture->target), ==, "game|worker|tool");

  /* The tool is younger, so it is not the process 15 that started this one. */
  sts_capture_process(capture, sts_test_thread(capture, "noise")->process)->name = "noise";
  sts_id_map_set(&parents, 20, 15);
  sts_processes_link(capture, &parents);
  g_assert_cmpstr(name_program(capture, capture->target), ==, "game|worker|tool");
}

static void test_parents_that_go_round(void) {
  g_autoptr(StsCapture) capture = load_story();
  guint32 game = sts_test_thread(capture, "game")->process;

  sts_capture_process(capture, game)->parent = sts_test_thread(capture, "tool")->process;
  g_assert_cmpstr(name_program(capture, capture->target), ==, "sh|sleep");
  g_assert_cmpstr(name_program(capture, game), ==, "game|worker|tool");
}

static void test_strace(void) {
  g_autoptr(StsCapture) capture =
      sts_test_load_text("10 0.999000 execve(\"/bin/make\", [], []) = 0 <0.000100>\n"
                         "10 1.000000 clone(child_stack=NULL, flags=SIGCHLD) = 11 <0.000100>\n"
                         "11 1.001000 read(3</a>, \"x\", 1) = 1 <0.000100>\n");

  g_assert_cmpuint(capture->processes->len, ==, 2);
  g_assert_cmpint(sts_capture_process(capture, 1)->pid, ==, 11);
  g_assert_cmpuint(sts_capture_process(capture, 1)->parent, ==, 0);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/program/tree", test_tree);
  g_test_add_func("/program/filters", test_filters);
  g_test_add_func("/program/range-after-the-root", test_range_after_the_root);
  g_test_add_func("/program/told-by-stacks", test_told_by_stacks);
  g_test_add_func("/program/told-by-table", test_told_by_table);
  g_test_add_func("/program/parents-that-go-round", test_parents_that_go_round);
  g_test_add_func("/program/strace", test_strace);
  return g_test_run();
}
