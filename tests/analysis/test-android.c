/* What markers, binder and futex calls tell of the waits in other tools' captures. */
#include "sts-findings.h"
#include "sts-span-stats.h"
#include "sts-story.h"
#include "sts-test.h"

typedef struct {
  const char *name;
  int tid, pid;
} Actor;

/* Each has a core of its own. */
enum { APP, HELPER, THIRD, RENDER, SERVER, COMPOSITOR };
static const Actor actors[] = {{"example.shop", 10, 10},  {"loader", 11, 10},
                               {"saver", 12, 10},         {"RenderThread", 13, 10},
                               {"system_server", 20, 20}, {"surfaceflinger", 30, 30}};

static GString *trace;

G_GNUC_PRINTF(3, 4) static void say(int actor, int ms, const char *format, ...) {
  va_list arguments;

  g_string_append_printf(trace, "%s-%d (%d) [%03d] d..2. %d.%03d000: ", actors[actor].name, actors[actor].tid,
                         actors[actor].pid, actor, 100 + ms / 1000, ms % 1000);
  va_start(arguments, format);
  g_string_append_vprintf(trace, format, arguments);
  va_end(arguments);
  g_string_append_c(trace, '\n');
}

static void run(int actor, int ms) {
  g_string_append_printf(
      trace,
      "<idle>-0 (-------) [%03d] d..2. %d.%03d000: sched_switch: prev_comm=swapper prev_pid=0 "
      "prev_prio=120 prev_state=R ==> next_comm=%s next_pid=%d next_prio=120\n",
      actor, 100 + ms / 1000, ms % 1000, actors[actor].name, actors[actor].tid);
}

static void block(int actor, int ms, char state) {
  say(actor, ms,
      "sched_switch: prev_comm=%s prev_pid=%d prev_prio=120 prev_state=%c ==> next_comm=swapper next_pid=0 next_prio=120",
      actors[actor].name, actors[actor].tid, state);
}

static void wake(int waker, int ms, int actor) {
  say(waker, ms, "sched_waking: comm=%s pid=%d prio=120 target_cpu=%03d", actors[actor].name,
      actors[actor].tid, actor);
  run(actor, ms);
}

static void begin(int actor, int ms, const char *name) {
  say(actor, ms, "tracing_mark_write: B|%d|%s", actors[actor].pid, name);
}

static void end(int actor, int ms) {
  say(actor, ms, "tracing_mark_write: E|%d", actors[actor].pid);
}

static void span(int actor, int ms, int length, const char *stem, int number) {
  g_autofree char *name = g_strdup_printf("%s %d", stem, number);

  begin(actor, ms, name);
  end(actor, ms + length);
}

/* The app draws four quick frames in the first 10 ms. */
static void start(void) {
  trace = g_string_new("# tracer: nop\n");
  for (gsize i = 0; i < G_N_ELEMENTS(actors); i++)
    run((int)i, 0);
  for (int i = 0; i < 4; i++)
    span(APP, 2 * i, 2, "Choreographer#doFrame", 700 + i);
}

static StsCapture *finish(int ms) {
  for (gsize i = 0; i < G_N_ELEMENTS(actors); i++)
    block((int)i, ms, 'S');
  g_autofree char *text = g_string_free(trace, FALSE);
  return sts_test_load_text(text);
}

static StsSelection *select_marker(StsCapture *capture, const char *name) {
  g_autoptr(StsFilter) filter = sts_filter_new();

  if (name)
    sts_filter_add(filter, STS_FACET_MARKER, sts_strings_find(capture->strings, name));
  return sts_selection_new(capture, filter, NULL, NULL);
}

static void check_capture(StsCapture *taken, const char *wanted) {
  g_autoptr(StsCapture) capture = taken;
  g_autoptr(StsSelection) selection = select_marker(capture, NULL);
  g_autoptr(GArray) findings = sts_findings_collect(selection, capture->target, NULL, NULL);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < findings->len; i++) {
    const StsFinding *finding = &g_array_index(findings, StsFinding, i);
    g_string_append_printf(text, "%s%s %d %s", i > 0 ? " | " : "", sts_finding_kinds[finding->kind].term.name,
                           (int)(finding->cost / STS_MILLISECOND),
                           sts_story_tell_chain(capture, finding->chain));
  }
  if (!g_str_equal(text->str, wanted))
    g_test_fail_printf("Found “%s”", text->str);
}

static void check_findings(int end_ms, const char *wanted) {
  check_capture(finish(end_ms), wanted);
}

static void contend(const char *monitor, const char *lock) {
  begin(APP, 10, monitor);
  if (lock)
    begin(APP, 10, lock);
  block(APP, 10, 'S');
}

static void test_monitor(void) {
  start();
  /* 12 is the runtime's own number for the owner, and the tid of a bystander. */
  contend(
      "monitor contention with owner loader (12) at void a.b.Cache.fill()(Cache.java:9) waiters=0 blocking from int a.b.Cache.get(int)(Cache.java:4)",
      "Lock contention on a monitor lock (owner tid: 11)");
  wake(HELPER, 50, APP);
  end(APP, 50);
  end(APP, 50);
  check_findings(60, "contended-lock 40 example.shop::lock(monitor in Cache.get) > loader::runs");
}

static void test_old_monitor(void) {
  start();
  contend(
      "monitor contention with owner loader (11) waiters=0 blocking from int Cache.get(int)(Cache.java:4)",
      NULL);
  wake(HELPER, 50, APP);
  end(APP, 50);
  check_findings(60, "contended-lock 40 example.shop::lock(monitor in Cache.get) > loader::runs");
}

static void test_hand_over(void) {
  start();
  block(THIRD, 9, 'S');
  contend("Lock contention on thread list lock (owner tid: 11)", NULL);
  wake(HELPER, 20, THIRD);
  wake(THIRD, 50, APP);
  end(APP, 50);
  check_findings(60, "contended-lock 40 example.shop::lock(thread list lock)? > saver::runs");
}

static void test_collector(void) {
  start();
  begin(APP, 10, "GC: Wait For Completion Alloc");
  block(APP, 10, 'S');
  wake(HELPER, 50, APP);
  end(APP, 50);
  check_findings(60, "collector-pause 40 example.shop::collector(ART) > loader::runs");
}

static void test_disk(void) {
  start();
  block(APP, 10, 'D');
  say(SERVER, 50, "sched_blocked_reason: pid=10 iowait=1 caller=folio_wait_bit_common+0x2b0/0x408");
  g_string_append(
      trace,
      "<idle>-0 (-------) [000] d.h2. 100.050000: sched_waking: comm=example.shop pid=10 prio=120 target_cpu=000\n");
  run(APP, 50);
  check_findings(60, "main-thread-io 40 example.shop::disk");
}

static void call_server(int ms, int length, int flags) {
  say(APP, ms,
      "binder_transaction: transaction=5 dest_node=2 dest_proc=20 dest_thread=0 reply=0 flags=0x%x code=0x3",
      flags);
  block(APP, ms, 'S');
  say(SERVER, ms, "binder_transaction_received: transaction=5");
  begin(SERVER, ms, "AIDL::java::IWindowSession::relayout::server");
  end(SERVER, ms + length);
  say(SERVER, ms + length,
      "binder_transaction: transaction=6 dest_node=0 dest_proc=10 dest_thread=10 reply=1 flags=0x0 code=0x0");
  wake(SERVER, ms + length, APP);
  say(APP, ms + length, "binder_transaction_received: transaction=6");
}

#define CALL_CHAIN \
  "example.shop::socket(binder to IWindowSession) > system_server:AIDL::java::IWindowSession::relayout::server:runs"

static void test_binder(void) {
  start();
  call_server(10, 40, 0x10);
  check_findings(60, "slow-answer 40 " CALL_CHAIN);
}

static void test_one_way(void) {
  start();
  call_server(10, 40, 0x11);
  check_findings(60, "");
}

static void test_binder_slice(void) {
  start();
  begin(APP, 10, "binder transaction");
  block(APP, 10, 'S');
  wake(SERVER, 50, APP);
  end(APP, 50);
  check_findings(60, "slow-answer 40 example.shop::socket(binder to system_server) > system_server::runs");
}

static void draw_slow_frame(int length) {
  start();
  begin(APP, 10, "Choreographer#doFrame 704");
  call_server(10, length, 0x10);
  end(APP, 12 + length);
}

static void test_slow_frame(void) {
  draw_slow_frame(40);
  check_findings(9000, "slow-span 40 " CALL_CHAIN);
  /* Where the wait is a finding, the frame is none besides. */
  draw_slow_frame(40);
  check_findings(60, "slow-answer 40 " CALL_CHAIN);
  /* It is less than a refresh late. */
  draw_slow_frame(5);
  check_findings(9000, "");
}

static void test_no_switches(void) {
  trace = g_string_new("# tracer: nop\n");
  for (int i = 0; i < 4; i++)
    span(RENDER, 2 * i, 2, "DrawFrames", i);
  begin(RENDER, 10, "DrawFrames 4");
  begin(RENDER, 11, "linkProgram");
  end(RENDER, 30);
  end(RENDER, 32);
  g_autofree char *text = g_string_free(trace, FALSE);
  check_capture(sts_test_load_text(text), "slow-span 20 RenderThread:linkProgram:unknown");
}

static void test_render_thread(void) {
  start();
  begin(RENDER, 10, "Texture upload");
  block(RENDER, 10, 'S');
  wake(HELPER, 50, RENDER);
  end(RENDER, 50);
  check_findings(90, "starved-thread 40 RenderThread::unknown > loader::runs");
}

static void test_animation(void) {
  start();
  say(APP, 10, "tracing_mark_write: S|10|animator|1");
  block(APP, 10, 'S');
  wake(COMPOSITOR, 26, APP);
  span(APP, 26, 2, "Choreographer#doFrame", 704);
  say(APP, 28, "tracing_mark_write: F|10|animator|1");
  check_findings(60, "");
}

static void test_sleep(void) {
  start();
  begin(APP, 10, "activityResume");
  begin(APP, 10, "Thread.sleep()");
  block(APP, 10, 'S');
  wake(SERVER, 50, APP);
  end(APP, 50);
  end(APP, 50);
  check_findings(60, "sleep-in-task 40 example.shop::timer(activityResume)");
}

/* A span round the whole loop is no task, and hides none. */
static void test_span_in_loop(void) {
  start();
  begin(APP, 9, "Loop");
  block(APP, 10, 'S');
  wake(HELPER, 30, APP);
  begin(APP, 31, "Update");
  block(APP, 31, 'S');
  wake(HELPER, 71, APP);
  end(APP, 72);
  end(APP, 89);
  check_findings(90, "blocked-span 40 example.shop::unknown > loader::runs");
}

static void test_futex(void) {
  static const char *const calls[] = {
      "sys_futex(uaddr: 7f0000001040, op: 80, val: 2, utime: 0, uaddr2: 0, val3: 0)",
      "sys_enter: NR 202 (7f0000001040, 80, 2, 0, 0, 0)"};

  for (gsize i = 0; i < G_N_ELEMENTS(calls); i++) {
    start();
    begin(APP, 10, "Update");
    say(APP, 10, "%s", calls[i]);
    block(APP, 10, 'S');
    wake(HELPER, 50, APP);
    end(APP, 50);
    check_findings(90, "blocked-span 40 example.shop::condition(0x7f0000001040) > loader::runs");
  }
}

static void test_target(void) {
  for (int is_launched = 0; is_launched < 2; is_launched++) {
    start();
    span(SERVER, 10, 30, "Choreographer#doFrame", 1);
    for (int i = 0; i < 20; i++)
      span(COMPOSITOR, 40 + i, 1, "composite", i);
    if (is_launched) {
      begin(SERVER, 60, "launching: surfaceflinger");
      end(SERVER, 61);
    }
    g_autoptr(StsCapture) capture = finish(70);
    g_assert_cmpint(sts_capture_process(capture, capture->target)->pid, ==, is_launched ? 30 : 10);
  }
}

static const char *count_spans(StsCapture *capture, const char *marker) {
  g_autoptr(StsSelection) selection = select_marker(capture, marker);
  g_autoptr(StsResultTable) table = sts_span_stats_new(selection, NULL, NULL);

  return sts_test_describe_table(table, "name count");
}

static void test_command(void) {
  g_autoptr(StsCapture) capture = sts_test_load_text(
      "trace-cmd-5 (5) [000] d..2. 1.000000: task_newtask: pid=6 comm=trace-cmd clone_flags=1200000 oom_score_adj=0\n"
      "make-6 (6) [001] d..2. 1.001000: sched_process_exec: filename=/usr/bin/make pid=6 old_pid=6\n"
      "make-6 (6) [001] d..2. 1.002000: task_newtask: pid=7 comm=make clone_flags=1200000 oom_score_adj=0\n"
      "make-6 (6) [001] d..2. 1.003000: sched_switch: prev_comm=make prev_pid=6 prev_prio=120 prev_state=S ==> next_comm=cc1 next_pid=7 next_prio=120\n"
      "cc1-7 (7) [001] d..2. 1.900000: sched_switch: prev_comm=cc1 prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=make next_pid=6 next_prio=120\n");

  g_assert_cmpint(sts_capture_process(capture, capture->target)->pid, ==, 6);
}

static void test_stems(void) {
  start();
  for (int i = 0; i < 4; i++)
    span(HELPER, 10 + 3 * i, 1 + i % 2, "Pass", i % 2);
  span(THIRD, 30, 7, "Job", 1);
  span(THIRD, 40, 6, "Job", 2);
  begin(THIRD, 50, "Job");
  end(THIRD, 55);
  g_autoptr(StsCapture) capture = finish(60);

  g_assert_cmpstr(count_spans(capture, NULL), ==,
                  "Choreographer#doFrame 4|Job 1 1|Job 2 1|Job 1|Pass 1 2|Pass 0 2");
  g_assert_cmpstr(count_spans(capture, "Choreographer#doFrame"), ==, "Choreographer#doFrame 4");
  g_assert_cmpstr(count_spans(capture, "Choreographer#doFrame 701"), ==, "Choreographer#doFrame 701 1");
  g_assert_cmpstr(count_spans(capture, "Job"), ==, "Job 1");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/android/monitor", test_monitor);
  g_test_add_func("/android/old-monitor", test_old_monitor);
  g_test_add_func("/android/hand-over", test_hand_over);
  g_test_add_func("/android/collector", test_collector);
  g_test_add_func("/android/disk", test_disk);
  g_test_add_func("/android/binder", test_binder);
  g_test_add_func("/android/one-way", test_one_way);
  g_test_add_func("/android/binder-slice", test_binder_slice);
  g_test_add_func("/android/slow-frame", test_slow_frame);
  g_test_add_func("/android/no-switches", test_no_switches);
  g_test_add_func("/android/render-thread", test_render_thread);
  g_test_add_func("/android/animation", test_animation);
  g_test_add_func("/android/sleep", test_sleep);
  g_test_add_func("/android/span-in-loop", test_span_in_loop);
  g_test_add_func("/android/futex", test_futex);
  g_test_add_func("/android/target", test_target);
  g_test_add_func("/android/command", test_command);
  g_test_add_func("/android/stems", test_stems);
  return g_test_run();
}
