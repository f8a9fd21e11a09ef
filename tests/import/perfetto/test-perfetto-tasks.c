/* Perfetto's ids from PID namespaces, generic task states, timebases, and what is passed over. */
#include "wire-text.h"

/* Thread 51 runs from 100 to 200 and from 400 to 500. Thread 2 is the host's. */
#define SCHEDULE \
  "1{1{1:0 4{5:'logic' 5:'kthreadd' 1[100 100 200 100] 2[0 1 1 1] 3[51 2 51 2] 4[120 120 120 120] 6[0 1 0 1]}}} "
#define NESTED_TREE "1{2{1{1:50 3:'game' 6:30 6:1} 2{1:51 3:50 4:31 4:2} 1{1:60 6:1} 2{1:61 3:60 4:2}}} "
#define SPAN_OF(writer, pid, tid) \
  "1{10:3 79:" #writer " 60{1:9 4{1:" #pid " 2:" #tid \
  "}}} 1{10:3 8:150 11{9:1 11:9 23:'step'}} 1{10:3 8:450 11{9:2 11:9}} "

static void test_namespaces(void) {
  static const char *const traces[] = {
      NESTED_TREE SCHEDULE SPAN_OF(50, 1, 2),
      SPAN_OF(50, 1, 2) SCHEDULE NESTED_TREE,
      NESTED_TREE SCHEDULE SPAN_OF(50, 50, 2), /* as Chrome's sandboxed processes write */
      NESTED_TREE SCHEDULE SPAN_OF(50, 50, 51),
      SCHEDULE
      "1{10:3 79:50 8:150 11{23:'step' 6{2:66 18:1 19:2}}} 1{10:3 79:50 8:450 11{6{2:69 18:1 19:2}}}" NESTED_TREE,
  };

  for (gsize i = 0; i < G_N_ELEMENTS(traces); i++) {
    g_autoptr(StsCapture) capture = load_trace(traces[i]);
    assert_list(capture, MARKERS, "tid pid execution_ns stalled_ns", "51 50 100 200");
    g_assert_cmpuint(capture->threads->len, ==, 2);
  }
}

static void test_parents(void) {
  g_autoptr(StsCapture) capture =
      load_trace("1{2{1{1:2 2:1} 1{1:30 2:2} 1{1:50 2:30} 2{1:51 3:50}}} " SCHEDULE);
  guint32 parent = sts_capture_process(capture, sts_test_thread(capture, "logic")->process)->parent;

  g_assert_cmpuint(parent, !=, STS_NO_PROCESS);
  g_assert_cmpint(sts_capture_process(capture, parent)->pid, ==, 2);
}

static void test_unlisted_thread(void) {
  g_autoptr(StsCapture) capture = load_trace("1{2{1{1:50 6:1}}}" SCHEDULE SPAN_OF(50, 1, 2));

  assert_list(capture, MARKERS, "tid pid execution_ns", "null 50 null");
}

static void test_namespaced_samples(void) {
  g_autoptr(StsCapture) capture =
      load_trace("1{10:1 79:50 44{1:1 2:2 6:1}} 1{10:1 79:50 54{1:1 2:1}}"
                 "1{10:2 79:60 8:10 66{1:0 2:1 3:2}} 1{10:3 79:7 8:20 66{1:0 2:1 3:2}}" NESTED_TREE);

  assert_list(capture, SAMPLES, "time_ns tid pid", "10 61 60|20 2 1|2000 51 50");
}

#define SAMPLED_BY(timebase) \
  "1{10:1 13:1 59{12{1{" timebase \
  "}}} 12{5{1:1 2:'lock'} 6{1:1 2:1} 7{1:1 2:1}}} 1{10:1 8:199 66{1:0 2:50 3:51 4:1}} "

static void test_timebases(void) {
  static const struct {
    const char *trace;
    guint n_samples;
    gboolean gives_stack;
    const char *warning;
  } cases[] = {
      {SCHEDULE SAMPLED_BY("2:100"), 1},
      {SCHEDULE SAMPLED_BY("4:10"), 1},
      {SCHEDULE SAMPLED_BY("5{1:4 2:0x11}"), 1},
      {SCHEDULE SAMPLED_BY("4:4"), 0, TRUE},
      {SCHEDULE SAMPLED_BY("5{1:1 2:3}"), 0, TRUE},
      {SCHEDULE SAMPLED_BY("4:2"), 0, FALSE, "perf_sample page-faults (1)"},
      {SCHEDULE SAMPLED_BY("5{1:4 2:3} 10:'refills'"), 0, FALSE, "perf_sample refills (1)"},
      {SCHEDULE SAMPLED_BY("3{1:'kmem/kmalloc'}"), 0, FALSE, "perf_sample kmem/kmalloc (1)"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(StsCapture) capture = load_trace(cases[i].trace);
    const StsRuns *runs = &sts_test_thread(capture, "logic")->runs;
    g_assert_cmpuint(capture->counts.samples, ==, cases[i].n_samples);
    g_assert_cmpint(runs->stack && runs->stack[0] != STS_NO_STACK, ==, cases[i].gives_stack);
    g_assert_cmpuint(capture->warnings->len, ==, cases[i].warning != NULL);
    g_assert_true(!cases[i].warning || sts_test_has_warning(capture, cases[i].warning));
  }
}

static void test_stacks_without_switches(void) {
  g_autoptr(GString) bytes = encode(SAMPLED_BY("4:4"));
  g_autoptr(GError) error = NULL;

  g_assert_null(sts_test_try_load(bytes->str, (gssize)bytes->len, &error));
  g_assert_nonnull(strstr(error->message, "also record sched/sched_switch"));
}

#define CHANGE(time, core, tid, state) "1{8:" #time " 117{1:" #core " 3:" #tid " 4:" #state " 5:10}} "
#define BORN(time, tid) CHANGE(time, 0, tid, 1)
#define READY(time, tid) CHANGE(time, 0, tid, 2)
#define RUNS(time, core, tid) CHANGE(time, core, tid, 3)
#define SLEEPS(time, tid) CHANGE(time, 0, tid, 4)
#define DIES(time, tid) CHANGE(time, 0, tid, 7)

/* The two halves of a switch come in either order, and so do packets. */
static const char turns[] = RUNS(500, 1, 5) READY(500, 6) DIES(600, 5) RUNS(600, 1, 6) CHANGE(650, 0, 5, 8)
    RUNS(100, 1, 5) SLEEPS(200, 5) READY(200, 6) RUNS(200, 1, 6) READY(300, 5);

static void test_task_states(void) {
  g_autoptr(StsCapture) capture = load_trace(turns);

  assert_list(capture, SWITCHES, "time_ns core from.tid to.tid",
              "100 1 null 5|200 1 5 6|500 1 6 5|600 1 5 6");
  assert_list(capture, STALLS, "tid start_ns duration_ns ready_ns", "5 200 300 200|6 500 100 100");
  g_assert_cmpuint(capture->threads->len, ==, 2);
  g_assert_cmpuint(capture->warnings->len, ==, 0);
}

static void test_swapped_cores(void) {
  g_autoptr(StsCapture) capture = load_trace(RUNS(100, 0, 5) RUNS(100, 1, 6) READY(200, 5) READY(200, 6) RUNS(
      200, 0, 6) RUNS(200, 1, 5) SLEEPS(300, 5) SLEEPS(400, 6));

  assert_list(capture, THREADS, "tid execution_ns", "5 200|6 300");
  g_assert_cmpuint(capture->warnings->len, ==, 0);
}

static void test_generic_names(void) {
  g_autoptr(StsCapture) capture = load_trace(
      RUNS(50, 0, 9) BORN(80, 0x700000001) RUNS(100, 0, 0x700000001) READY(100, 9) RUNS(300, 0, 9) SLEEPS(
          300,
          0x700000001) "1{8:150 120{1:0x700000001 2:'renamed'}}"
                       "1{60{1:1 4{1:7 2:0x700000001}}} 1{8:200 11{9:1 11:1 23:'step'}} 1{8:400 11{9:2 11:1}}"
                       "1{122{1{1:7 3:'/bin/game --fast'} 2{1:0x700000001 2:7 3:'first'} 2{1:9 2:1 5:1}}}");

  assert_list(capture, THREADS, "tid pid name execution_ns", "2000000001 7 renamed 200");
  assert_list(capture, MARKERS, "execution_ns stalled_ns", "100 100");
  g_assert_cmpstr(process_of(capture, "renamed"), ==, "game");
  g_assert_true(sts_test_has_warning(capture, "is shown as 2000000001"));
}

static void test_passed_over(void) {
  g_autoptr(StsCapture) capture = load_trace(
      SCHEDULE
      "1{33{}} 1{34{}} 1{36:'x'} 1{89{}} 1{7{}} 1{7{}} 1{76{}} 1{1500{}} 1{8:1 11{9:5}} 1{8:1 66{1:0 6:9}}");

  g_assert_cmpuint(capture->warnings->len, ==, 1);
  g_assert_true(sts_test_has_warning(capture,
                                     ": sys_stats (2), TracePacket.1500 (1), frame_timeline_event (1), "
                                     "perf_sample (1), track_event type 5 (1)."));
}

static void test_mangled(void) {
  mangle_trace(turns);
  mangle_trace(NESTED_TREE SCHEDULE SPAN_OF(50, 1, 2) SAMPLED_BY("4:2"));
}

static void test_random_states(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);

  for (guint round = 0; round < 200; round++) {
    g_autoptr(GString) text = g_string_new(RUNS(0, 0, 1));
    for (guint i = 0; i < 40; i++) {
      int time = g_rand_int_range(random, 0, 12), core = g_rand_int_range(random, 0, 2);
      int tid = g_rand_int_range(random, 0, 4), state = g_rand_int_range(random, 1, 14);
      g_string_append_printf(text, "1{8:%d 117{1:%d 3:%d 4:%d}}", time, core, tid, state > 8 ? 3 : state);
    }
    g_object_unref(load_trace(text->str));
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/perfetto/tasks/namespaces", test_namespaces);
  g_test_add_func("/perfetto/tasks/unlisted-thread", test_unlisted_thread);
  g_test_add_func("/perfetto/tasks/parents", test_parents);
  g_test_add_func("/perfetto/tasks/namespaced-samples", test_namespaced_samples);
  g_test_add_func("/perfetto/tasks/timebases", test_timebases);
  g_test_add_func("/perfetto/tasks/stacks-without-switches", test_stacks_without_switches);
  g_test_add_func("/perfetto/tasks/states", test_task_states);
  g_test_add_func("/perfetto/tasks/swapped-cores", test_swapped_cores);
  g_test_add_func("/perfetto/tasks/generic-names", test_generic_names);
  g_test_add_func("/perfetto/tasks/passed-over", test_passed_over);
  g_test_add_func("/perfetto/tasks/mangled", test_mangled);
  g_test_add_func("/perfetto/tasks/random-states", test_random_states);
  return g_test_run();
}
