/* The three text formats and the trackers, on small stories and on real captures. */
#include "sts-test.h"

#define CASE(name) "tests/data/cases/" name ".txt"
#define LINE(thread, time, event) thread " [000] d..2. 100." time ": " event "\n"
#define MARK(time, text) LINE("app-7 (7)", time, "tracing_mark_write: " text)
#define SWITCH(time, from, state, to) \
  LINE("t" from "-" from, time, \
       "sched_switch: prev_comm=t" from " prev_pid=" from " prev_prio=120 prev_state=" state \
       " ==> next_comm=t" to " next_pid=" to " next_prio=120")

typedef struct {
  const char *name;
  const char *capture; /* a path, or the text itself */
  StsItemType type;
  const char *fields, *want;
} Story;

static const Story stories[] = {
    {"chain/stalls", CASE("chain"), STS_ITEMS_STALLS, "tid duration category readied_by.tid ready open",
     "1201 6800000 synchronization 1202 1000000 false|1202 5000000 io null 100000 false|1203 500000 preemption null 500000 true"},
    {"chain/span", CASE("chain"), STS_ITEMS_MARKERS, "name duration execution stalled",
     "Load 7400000 600000 6800000"},
    {"chain/disk", CASE("chain"), STS_ITEMS_DISK_REQUESTS, "device bytes duration path tid",
     "259:0 4096 4950000 /data/file1.txt 1202"},
    {"files", CASE("two-files"), STS_ITEMS_FILE_OPERATIONS, "tid path duration bytes",
     "1201 /data/file1.txt 10000000 4096|1201 /data/file2.txt 30000000 4096|1202 /data/file1.txt 5000000 4096"},
    {"requeued", CASE("requeued-request"), STS_ITEMS_DISK_REQUESTS, "direction bytes",
     "read 4096|write 8192"},
    {"gpu/old", CASE("gpu-before-6.17"), STS_ITEMS_GPU_PACKETS, "pid duration", "1201 500000|1201 300000"},
    {"gpu/new", CASE("gpu-since-6.17"), STS_ITEMS_GPU_PACKETS, "pid duration", "1201 500000|1201 300000"},
    {"names", CASE("odd-names"), STS_ITEMS_THREADS, "tid name",
     "1201 Web Content|1202 pid=1 pid=2|1203 a [1] b:c-7"},
    {"markers",
     MARK("000001", "B|7|outer") MARK("000002", "S|7|job|1") MARK("000003", "I|7|flag")
         MARK("000004", "hello, world") MARK("000005", "E") MARK("000006", "C|7|depth|3")
             MARK("000007", "F|7|job|1") MARK("000008", "B|7|endless") MARK("000009", "I|7|last"),
     STS_ITEMS_MARKERS, "name kind duration open execution",
     "outer span 4000 false null|job span 5000 false null|flag flag 0 false null|hello, world message 0 false null|"
     "endless span 1000 true null|last flag 0 false null"},
    {"exit-ends-a-thread",
     SWITCH("000000", "1", "S", "2") SWITCH("000010", "2", "Z", "1") SWITCH("000030", "1", "S", "3"),
     STS_ITEMS_STALLS, "tid duration open", "1 10000 false|1 0 true"},
    {"lost-events-are-unknown",
     SWITCH("000000", "1", "S", "2") SWITCH("000010", "2", "R", "3") "CPU:0 [LOST 5 EVENTS]\n" SWITCH(
         "000050", "3", "S", "1") SWITCH("000060", "1", "X", "2"),
     STS_ITEMS_THREADS, "tid execution stalled", "1 10000 10000|2 10000 0|3 0 10000"},
    {"nameless-header",
     LINE(
         "<...>-5", "000000",
         "sched_switch: prev_comm=real prev_pid=5 prev_prio=120 prev_state=S ==> next_comm=swapper/0 next_pid=0 next_prio=120"),
     STS_ITEMS_THREADS, "tid name", "5 real"},
    {"not-utf-8",
     MARK("000001", "I|7|a\xff"
                    "b <b>&"),
     STS_ITEMS_MARKERS, "name",
     "a\xef\xbf\xbd"
     "b <b>&"},
    {"perf-script",
     "my app 5/6 [001] 8.000000001: 250000 cpu-clock: \n\t1234 inner+0x10 (/bin/app)\n\t1235 std::map<int, int>::at(int const&)+0x2 (/bin/app)\n\n",
     STS_ITEMS_SAMPLES, "time tid pid thread core stack",
     "8000000001 6 5 my app 1 inner;std::map<int, int>::at(int const&)"},
};

static void test_story(gconstpointer data) {
  const Story *story = data;
  g_autoptr(StsCapture) capture =
      strchr(story->capture, '\n') ? sts_test_load_text(story->capture) : sts_test_load(story->capture);

  g_assert_cmpstr(sts_test_list(capture, story->type, story->fields), ==, story->want);
}

/* Of one thread's stalls that have both of their switches. */
static const char *list_closed_stalls(StsCapture *capture, gint32 tid, const char *fields) {
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(StsResultTable) all = sts_list_new(selection, STS_ITEMS_STALLS, NULL, NULL);
  guint32 *rows = g_new(guint32, all->n_rows), n_rows = 0;

  for (guint32 row = 0; row < all->n_rows; row++)
    if (sts_result_table_get(all, row, sts_result_table_find_column(all, "tid")).number == tid &&
        !sts_result_table_get(all, row, sts_result_table_find_column(all, "open")).number)
      rows[n_rows++] = row;
  g_autoptr(StsResultTable) closed = sts_result_table_pick(all, rows, n_rows);
  return sts_test_describe_table(closed, fields);
}

static void test_stalls(void) {
  static const char *const cases[][3] = {
      {CASE("interrupt-wake"), "duration readied_by.tid readied_by.interrupt",
       "400000 null true|300000 1202 false|200000 null true"},
      {CASE("early-waking"), "readied_by.tid", "1202"},
      {CASE("states"), "category duration", "preemption 200000|io 500000|preemption 100000"},
      {CASE("open-stall"), "duration", ""},
      {CASE("wide-flags"), "duration", "200000"},
      {CASE("junk-line"), "duration", "200000"},
      {CASE("out-of-order"), "duration", "200000"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(StsCapture) capture = sts_test_load(cases[i][0]);
    g_assert_cmpstr(list_closed_stalls(capture, 1201, cases[i][1]), ==, cases[i][2]);
  }
}

static void test_reused_id(void) {
  g_autoptr(StsCapture) capture = sts_test_load(CASE("reused-id"));
  const StsThread *first = sts_test_thread(capture, "first"), *second = sts_test_thread(capture, "second");

  g_assert_cmpint(first->tid, ==, second->tid);
  g_assert_cmpint(first->lifetime.end, <=, second->lifetime.start);
}

static void assert_closed_stalls(const StsCapture *capture, const char *name, guint count, StsTime total) {
  const StsThread *thread = sts_test_thread(capture, name);

  for (guint32 row = 0; row < thread->runs.table.n_rows; row++) {
    if (sts_thread_has_stall(thread, row) && !sts_thread_stall_is_open(thread, row)) {
      count--;
      total -= sts_range_length(sts_thread_stall(thread, row));
    }
  }
  g_assert_true(count == 0 && total == 0);
}

/* The totals were worked out from the same text by a separate script. */
static void test_real_ftrace(void) {
  g_autoptr(StsCapture) capture = sts_test_load("data/demo/frames.ftrace.txt.xz");

  g_assert_cmpuint(capture->counts.context_switches, ==, 1319);
  g_assert_cmpuint(capture->warnings->len, ==, 0);
  g_assert_cmpint(sts_capture_process(capture, capture->target)->pid, ==, 144);
  assert_closed_stalls(capture, "AppMain", 239, 1287731000);
  assert_closed_stalls(capture, "hog [x]: 1-2", 144, 1159785000);
  g_assert_cmpint(sts_test_thread(capture, "AppMain")->kind, ==, STS_KIND_MAIN);
  g_assert_cmpint(sts_test_thread(capture, "rcu_preempt")->kind, ==, STS_KIND_KERNEL);
}

static void test_real_report(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/data/frames.report.txt.xz");

  assert_closed_stalls(capture, "AppMain", 239, 1287727712);
  g_assert_true(sts_test_has_warning(capture, "trace-cmd report -l"));
}

static void test_real_perf_script(void) {
  g_autoptr(StsCapture) capture = sts_test_load("data/demo/frames-dwarf.script.txt.xz");

  g_assert_cmpuint(capture->target, ==, STS_NO_PROCESS);
  g_assert_cmpuint(capture->warnings->len, ==, 0);
  assert_closed_stalls(capture, "AppMain", 149, 1091912029);
  g_assert_cmpstr(sts_capture_string(capture, sts_test_thread(capture, "Streamer")->start_function), ==,
                  "streamer_main");
  g_assert_nonnull(strstr(list_closed_stalls(capture, 195, "category wait_reason function readied_by.name"),
                          "synchronization mutex update_player_armor Worker 1"));
}

static void test_real_kernel_stacks(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/data/kernel-stacks.ftrace.txt.xz");
  const char *stalls = list_closed_stalls(capture, 231, "wait_reason function");

  g_assert_nonnull(strstr(stalls, "|sleep do_nanosleep|"));
  g_assert_null(strstr(stalls, "sched_switch"));
}

/* As Linux 7 and its tools print them: paths in quotes, flags by name, and decimal numbers in what the tools
 * cannot format. */
static void test_recent_calls(void) {
  g_autoptr(StsCapture) capture = sts_test_load_text(
      "app-7 [000] 1.000001: sys_enter_openat: dfd: 0xffffff9c, filename: 0x10 \"/a: 80000\", flags: O_RDWR, mode: 0\n"
      "app-7 [000] 1.000002: sys_exit_openat: 0xa\n"
      "app-7 [000] 1.000003: sys_openat(dfd: 0xffffff9c, filename: 0x10 \"/b\", flags: O_RDONLY|O_CLOEXEC)\n"
      "app-7 [000] 1.000004: sys_openat -> 0x10\n"
      "app-7 [000] 1.000005: sched_process_exec: filename=/bin/app pid=7 old_pid=7\n"
      "app-7 [000] 1.000006: sys_enter_write: [FAILED TO PARSE] __syscall_nr=1 fd=10 buf=0x20 count=12 __buf_val=x\n"
      "app-7 [000] 1.000007: sys_exit_write: __syscall_nr=1 ret=0xc\n"
      "app-7 [000] 1.000008: sys_read(fd: 0x10, buf: 0x20, count: 9)\n"
      "app-7 [000] 1.000009: sys_read -> 0x9\n");

  g_assert_cmpstr(sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "path bytes"), ==,
                  "/a: 80000 12|fd 16 of app 9");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(stories); i++) {
    g_autofree char *path = g_strconcat("/text/story/", stories[i].name, NULL);
    g_test_add_data_func(path, &stories[i], test_story);
  }
  g_test_add_func("/text/stalls", test_stalls);
  g_test_add_func("/text/reused-id", test_reused_id);
  g_test_add_func("/text/real/ftrace", test_real_ftrace);
  g_test_add_func("/text/real/report", test_real_report);
  g_test_add_func("/text/real/perf-script", test_real_perf_script);
  g_test_add_func("/text/real/kernel-stacks", test_real_kernel_stacks);
  g_test_add_func("/text/recent-calls", test_recent_calls);
  return g_test_run();
}
