/* Wait reasons from the rule tables and from the kernel's own word, and readiers that a capture cannot vouch
 * for. */
#include "sts-advice.h"
#include "sts-function-name.h"
#include "sts-test.h"
#include "sts-why.h"

#define KERNEL(address, name) "\tffffffff8100" address " " name " ([kernel.kallsyms])\n"
#define LIBC(name) "\t1000 " name " (/usr/lib/libc.so.6)\n"
#define OWN(name) "\t2000 " name " (/app)\n"
#define LEAVES(time, state) \
  "app 100/100 [000] " time \
  ": sched:sched_switch: prev_comm=app prev_pid=100 prev_prio=120 prev_state=" state \
  " ==> next_comm=other next_pid=200 next_prio=120\n"
#define WAKES(time) \
  "\nother 200/200 [000] " time ": sched:sched_waking: comm=app pid=100 prio=120 target_cpu=000\n"
#define RETURNS(time) \
  "\nother 200/200 [000] " time \
  ": sched:sched_switch: prev_comm=other prev_pid=200 prev_prio=120 prev_state=R" \
  " ==> next_comm=app next_pid=100 next_prio=120\n\n"
#define STORY(waiter, waker) LEAVES("1.000", "S") waiter WAKES("1.010") waker RETURNS("1.011")
#define TIMER KERNEL("0900", "hrtimer_interrupt")

static char *describe_first_stall(const char *text, const char *fields) {
  g_autoptr(StsCapture) capture = sts_test_load_text(text);
  const char *stalls = sts_test_list(capture, STS_ITEMS_STALLS, fields);

  return g_strndup(stalls, strcspn(stalls, "|"));
}

static void test_rules(void) {
  static const char *const cases[][2] = {
      {STORY(LIBC("clock_nanosleep") OWN("read_events"), TIMER), "sleep sleep"},
      {STORY(LIBC("clock_nanosleep") OWN("mutex_lock"), TIMER), "sleep sleep"},
      {STORY(KERNEL("0100", "read_events") OWN("main"), TIMER), "sleep poll"},
      {STORY(KERNEL("0100", "read_events") OWN("main"), KERNEL("0200", "aio_complete_rw") TIMER), "io disk"},
      {STORY(KERNEL("0100", "__mutex_lock.constprop.0") OWN("main"), TIMER), "synchronization kernel lock"},
      {STORY(KERNEL("0100", "io_cqring_wait") OWN("main"), TIMER), "sleep poll"},
      {STORY(KERNEL("0100", "io_cqring_wait") OWN("main"), KERNEL("0200", "blk_update_request") TIMER),
       "io disk"},
      {STORY(OWN("<std::sys::sync::mutex::futex::Mutex>::lock_contended"), ""), "synchronization mutex"},
      {STORY(OWN("<std::sys::sync::rwlock::futex::RwLock>::write_contended"), ""),
       "synchronization read-write lock"},
      {STORY(OWN("sync.(*Mutex).Lock"), ""), "synchronization mutex"},
      {STORY(KERNEL("0100", "futex_wait") OWN("sem_wait.helper") OWN("usleep.Go"), ""),
       "synchronization futex"},
      {STORY(OWN("pause.Wait"), TIMER), "sleep null"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *stall = describe_first_stall(cases[i][0], "category wait_reason");
    g_assert_cmpstr(stall, ==, cases[i][1]);
  }
}

#define JAVA(name) "\t3000 " name " (Java)\n"
#define JDK(name) "\t4000 " name " ([JDK])\n"

static void test_java_lock(void) {
  g_autofree char *stall = describe_first_stall(
      STORY(LIBC("pthread_cond_wait") JDK("java.util.concurrent.locks.ReentrantLock.lock") JAVA("Till.pay"),
            ""),
      "wait.kind wait.name function");

  g_assert_cmpstr(stall, ==, "lock ReentrantLock Till.pay");
}

static void test_sleep_helper(void) {
  static const char *const cases[][2] = {
      {STORY(JDK("java.lang.Thread.sleep") JAVA("Till.nap") JAVA("Till.pay"),
             JAVA("Till.nap") JAVA("Till.count")),
       "Till.pay"},
      {STORY(JDK("java.lang.Thread.sleep") JAVA("Till.nap") JAVA("Till.pay"), ""), "Till.nap"},
      {STORY(JDK("java.lang.Thread.sleep") JAVA("Till.nap") JAVA("Till.pay"),
             JAVA("Till.log") JAVA("Till.nap") JAVA("Till.count")),
       "Till.nap"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(StsCapture) capture = sts_test_load_text(cases[i][0]);
    StsStringId function =
        sts_stacks_find_own_function(&capture->stacks, sts_test_thread(capture, "app")->runs.stack[0]);
    g_assert_cmpstr(sts_capture_string(capture, function), ==, cases[i][1]);
  }
}

static void test_names(void) {
  static const char *const cases[][3] = {
      {"poll.isra.0", "poll", "poll"},
      {"f.part.0.constprop.12.cold", "f", "f"},
      {"a::f(int) const [clone .isra.0]", "a::f(int) const", "a::f"},
      {"(anonymous namespace)::f(void (*)())", "(anonymous namespace)::f(void (*)())",
       "(anonymous namespace)::f"},
      {"runtime.futex.abi0", "runtime.futex", "runtime.futex"},
      {"main.(*Server).run.func1.2", "main.(*Server).run.func1.2", "main.(*Server).run.func1.2"},
      {".cold", ".cold", ".cold"},
      {"()", "()", "()"},
      {"", "", ""},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_assert_cmpmem(cases[i][0], sts_function_name_trim_clones(cases[i][0]), cases[i][1],
                    strlen(cases[i][1]));
    g_assert_cmpmem(cases[i][0], sts_function_name_trim_signature(cases[i][0]), cases[i][2],
                    strlen(cases[i][2]));
  }
}

#define UNNAMED(address) KERNEL(address, "[unknown]")
#define IN_CALL(name) UNNAMED("0110") UNNAMED("0100") LIBC(name) OWN("main")
#define INTERRUPTED UNNAMED("0200") UNNAMED("0300") "\t3000 spin (/other)\n"
/* The first wake-up shows by which frame interrupts enter. */
#define SECOND(waiter, waker) \
  STORY(IN_CALL("syscall"), INTERRUPTED) LEAVES("2.000", "S") waiter WAKES("2.010") waker RETURNS("2.011")

static void test_readiers(void) {
  static const char *const cases[][2] = {
      {STORY("", ""), "200 false true"},
      {STORY(LIBC("pthread_cond_timedwait"), ""), "200 false true"},
      {STORY(LIBC("pthread_mutex_lock"), ""), "200 false false"},
      {STORY(LIBC("clock_nanosleep"), ""), "null true true"},
      {STORY(LIBC("clock_nanosleep"), KERNEL("0200", "signal_wake_up") LIBC("kill")), "200 false false"},
      {STORY(IN_CALL("syscall"), INTERRUPTED), "null true false"},
      {SECOND(IN_CALL("syscall"), UNNAMED("0200") UNNAMED("0300") IN_CALL("write")), "null true false"},
      {SECOND(IN_CALL("syscall"), UNNAMED("0200") IN_CALL("write")), "200 false true"},
      {SECOND(IN_CALL("pthread_mutex_lock"), UNNAMED("0200") IN_CALL("syscall")), "200 false false"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(StsCapture) capture = sts_test_load_text(cases[i][0]);
    g_auto(GStrv) stalls = g_strsplit(
        sts_test_list(capture, STS_ITEMS_STALLS, "readied_by.tid readied_by.interrupt readied_by.inferred"),
        "|", -1);
    g_test_message("Case %zu", i);
    g_assert_cmpstr(stalls[g_strv_length(stalls) - 2], ==, cases[i][1]);
    g_assert_cmpint(sts_test_has_warning(capture, "guess"), ==, g_str_has_suffix(cases[i][1], "true"));
  }
}

static void test_why_shows_doubt(void) {
  g_autoptr(StsCapture) capture = sts_test_load_text(STORY("", ""));
  g_autoptr(StsResultTable) causes = sts_why_explain_range(
      capture, sts_test_thread(capture, "app")->channel.index, capture->range, NULL, NULL);
  g_autofree char *label = sts_result_table_label(causes, 0, 0);

  g_assert_cmpstr(sts_test_describe_table(causes, "tid time_ns inferred_ns"), ==,
                  "200 10000000 10000000|100 1000000 0");
  g_assert_cmpstr(label, ==, "Probably: other (200) runs");
}

static void test_report_against_binary(void) {
  g_autoptr(StsCapture) exact = sts_test_load("data/demo/frames.ftrace.txt.xz");
  g_autoptr(StsCapture) report = sts_test_load("tests/data/frames.report.txt.xz");
  const char *const names[] = {"AppMain", "Worker 1", "Worker 2", "Streamer", "Logger"};

  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    const StsRuns *right = &sts_test_thread(exact, names[i])->runs,
                  *runs = &sts_test_thread(report, names[i])->runs;
    g_assert_cmpuint(runs->table.n_rows, ==, right->table.n_rows);
    for (guint32 row = 0; row < runs->table.n_rows; row++) {
      gboolean agrees = sts_is_thread(runs->readier[row]) == sts_is_thread(right->readier[row]);
      g_assert_true(agrees || sts_runs_readier_is_inferred(runs, row));
      /* That thread only ever sleeps. */
      g_assert_true(agrees || !g_str_equal(names[i], "Worker 2"));
    }
  }
}

static void test_blocked_reason(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/data/cases/blocked-reason.txt");
  const char *stalls = sts_test_list(capture, STS_ITEMS_STALLS, "duration_ns category wait_reason stack");

  g_assert_nonnull(strstr(stalls, "5000000 synchronization kernel lock rwsem_down_write_slowpath|"));
  g_assert_nonnull(strstr(stalls, "3000000 io disk folio_wait_bit_common|"));
}

static void test_advice(void) {
  g_autoptr(StsCapture) own = sts_test_load("tests/data/framelab.stallscope.xz");
  g_autoptr(StsCapture) json = sts_test_load("tests/data/cases/hung-frame.json");

  for (StsLack lack = 0; lack < STS_N_LACKS; lack++) {
    g_assert_false(g_regex_match_simple("perf|ftrace|sched:|block:|cli record", sts_advise(own, lack), 0, 0));
    g_assert_nonnull(strstr(sts_advise(json, lack), "stallscope-cli record"));
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/classify/rules", test_rules);
  g_test_add_func("/classify/names", test_names);
  g_test_add_func("/classify/readiers", test_readiers);
  g_test_add_func("/classify/why-shows-doubt", test_why_shows_doubt);
  g_test_add_func("/classify/report-against-binary", test_report_against_binary);
  g_test_add_func("/classify/blocked-reason", test_blocked_reason);
  g_test_add_func("/classify/advice", test_advice);
  g_test_add_func("/classify/java-lock", test_java_lock);
  g_test_add_func("/classify/sleep-helper", test_sleep_helper);
  return g_test_run();
}
