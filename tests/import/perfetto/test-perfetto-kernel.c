/* Perfetto's ftrace bundles and stack samples. */
#include "wire-text.h"

#define PROCESS_TREE \
  "1{2{1{1:50 3:'/system/bin/game' 3:'--fast'} 2{1:51 3:50} 2{1:52 3:50} 2{1:53 3:50 2:'listed'}}} "

/* Thread 51 sleeps on core 0 from 200 until 52 wakes it at 300, and then from 500 until an interrupt does.
 * Core 1's bundle comes last in the file. */
#define COMPACT \
  "1{1{1:0 4{5:'logic' 5:'swapper' 1[100 100 200 100 200] 2[0 1 0 1 0] 3[51 0 51 0 51] 4[110 120 110 120 110] 6[0 1 0 1 0]}}}" \
  "1{1{1:1 4{5:'loader' 5:'logic' 1[150] 2[0] 3[52] 4[120] 6[0] 7[300 300] 8[51 51] 9[0 0] 10[110 110] 11[1 1] 12[1 9]}}} "

#define STALL_FIELDS "thread start_ns duration_ns readied_by.tid readied_by.interrupt readied_by.time_ns"
#define BOTH_STALLS "logic 200 200 52 false 300|logic 500 200 null true 600"

static const char compact[] = PROCESS_TREE COMPACT;

static void test_compact(void) {
  g_autoptr(StsCapture) capture = load_trace(compact);

  assert_list(capture, STALLS, STALL_FIELDS, BOTH_STALLS);
  assert_list(capture, SWITCHES, "from.tid from.priority to.tid",
              "null null 51|null null 52|51 110 0|0 120 51|51 110 0|0 120 51");
  assert_list(capture, THREADS, "name pid", "logic 50|loader 50");
  g_assert_cmpstr(process_of(capture, "logic"), ==, "game");
  g_assert_cmpuint(capture->warnings->len, ==, 0);
}

#define SWITCH_IN(time) "2{1:" #time " 2:0 4{1:'swapper' 2:0 3:120 4:0 5:'logic' 6:51 7:110}}"
#define SWITCH_OUT(time) "2{1:" #time " 2:51 4{1:'logic' 2:51 3:110 4:1 5:'swapper' 6:0 7:120}}"

/* The same story, event by event, on a clock that only ftrace has. */
static const char plain[] =
    "1{1{1:1 5:3 2{1:1300 2:52 5:1 20{1:'logic' 2:51 3:110}} 2{1:1600 2:52 5:9 20{1:'logic' 2:51 3:110}}}}"
    "1{1{1:0 5:3 6:9000 7:8000 " SWITCH_IN(1100) SWITCH_OUT(1200) "2{1:1250 2:0 13{1:1 2:0}}" SWITCH_IN(1400)
        SWITCH_OUT(1500) SWITCH_IN(1700) "}}";

static void test_plain(void) {
  g_autoptr(StsCapture) capture = load_trace(plain);

  assert_list(capture, STALLS, STALL_FIELDS, BOTH_STALLS);
}

/* A wake-up can stand in the file far behind the switches around it. */
static void test_distant_bundles(void) {
  enum { N_BUNDLES = 50, N_PAIRS = 1000 };
  g_autoptr(GString) text = g_string_new(NULL);

  for (int bundle = 0; bundle < N_BUNDLES; bundle++) {
    g_string_append_printf(text, "1{1{1:0 4{5:'a' 1[%d] 2[0] 3[51] 4[120] 6[0]",
                           100 + bundle * (N_PAIRS + 1) * 200);
    for (int i = 0; i < N_PAIRS; i++)
      g_string_append(text, " 1[100 100] 2[1 0] 3[0 51] 4[120 120] 6[0 0]");
    g_string_append(text, " 1[100] 2[1] 3[0] 4[120] 6[0]}}}");
  }
  g_autoptr(GString) trace = encode(g_string_append(text, "1{1{1:1 2{1:250 2:52 5:1 20{2:51}}}}")->str);
  g_autoptr(StsCapture) capture = sts_test_try_load(trace->str, (gssize)trace->len, NULL);

  g_assert_cmpuint(capture->counts.context_switches, ==, (guint64)N_BUNDLES * (N_PAIRS + 1) * 2);
  g_assert_cmpint(sts_test_thread(capture, "a")->runs.readied[0], ==, 250);
  g_assert_cmpuint(capture->warnings->len, ==, 0);
}

/* After a loss, the thread that a compact switch takes off its core is not the last one that came in. */
static void test_losses(void) {
  static const char *const gaps[] = {"3:1}", "} 42:1"};

  for (gsize i = 0; i < G_N_ELEMENTS(gaps); i++) {
    g_autofree char *text = g_strdup_printf("1{10:1 42:1 1{1:0 4{5:'a' 1[100] 2[0] 3[51] 4[120] 6[0]}}}"
                                            "1{10:1 1{1:0 4{5:'b' 1[900] 2[1] 3[52] 4[120] 6[0]} %s}",
                                            gaps[i]);
    g_autoptr(StsCapture) capture = load_trace(text);

    assert_list(capture, SWITCHES, "from.tid to.tid", "null 51|null 52");
    assert_list(capture, THREADS, "tid execution_ns", "51 0|52 0");
    g_assert_true(sts_test_has_warning(capture, "lost in 1 place"));
  }
}

static void test_uneven_columns(void) {
  g_autoptr(StsCapture) capture = load_trace("1{1{1:0 4{5:'a' 1[100 100] 2[0 1] 3[51] 4[120 120] 6[0 0]}}}");

  g_assert_cmpuint(capture->counts.context_switches, ==, 1);
  g_assert_true(sts_test_has_warning(capture, "1 damaged record"));
}

/* Device 259:300 as makedev() packs it, and arm64's write(). */
static const char io[] = PROCESS_TREE
    "1{45{1{4:'aarch64'}}}"
    "1{1{1:0 2{1:100 2:53 3{2:'B|50|save\n'}} 2{1:110 2:53 329{1:64 2:5 2:0 2:4096}}"
    "  2{1:120 2:53 45{1:0x11032c 2:800 3:8 5:'WS'}} 2{1:150 2:0 125{1:0x11032c 2:800 3:8 5:'WS'}}"
    "  2{1:160 2:53 330{1:64 2:4096}} 2{1:170 2:53 3{2:'E|50\n'}}"
    "  2{1:200 2:53 348{1:50 4:'flip' 5:66}} 2{1:210 2:53 348{1:50 4:'flip' 5:69}}}}";

static void test_io(void) {
  g_autoptr(StsCapture) capture = load_trace(io);

  assert_list(capture, MARKERS, "name thread duration_ns", "save listed 70|flip listed 10");
  assert_list(capture, DISK_REQUESTS, "device direction bytes duration_ns", "259:300 write 4096 30");
  assert_list(capture, FILE_OPERATIONS, "call bytes duration_ns", "write 4096 50");
}

/* An event with a message of its own, one that spells out its fields, and one that a later bundle describes.
 */
static const char gpu[] =
    "1{1{1:0 2{1:100 2:51 411{2:7 6:'gfx'}} 2{1:120 2:9 412{2:7 6:'gfx'}} 2{1:150 2:0 413{1:7}}"
    "  2{1:200 2:9 327{1:'adreno_cmdbatch_submitted' 2{1:'id' 5:3} 2{1:'timestamp' 5:44}}} 2{1:260 2:9 65536{1:44 2:3}}}}"
    "1{1{1:1 11{1:65536 2{1:'adreno_cmdbatch_retired' 2{1:'timestamp' 3:1} 2{1:'id' 3:2}}}}}";

static void test_gpu(void) {
  g_autoptr(StsCapture) capture = load_trace(gpu);

  assert_list(capture, GPU_PACKETS, "engine start_ns duration_ns", "gfx 120 30|kgsl-3d0 200 60");
}

/* Callstack 1 is main, an address with no name, and a C++ function; 2 is main and a kernel function. */
#define STACKS \
  "12{7{1:1 2:1 2:2 2:3} 7{1:2 2:1 2:4} 6{1:1 2:1 3:1} 6{1:2 3:1 4:0x1f0} 6{1:3 2:2 3:1} 6{1:4 2:3 3:2}" \
  "  19{1:1 7:1 7:2} 19{1:2 7:3} 17{1:1 2:'bin'} 17{1:2 2:'game'} 17{1:3 2:'kernel'}" \
  "  5{1:1 2:'main'} 5{1:2 2:'_ZN5World4stepEv'} 5{1:3 2:'futex_wait'}}"
#define SAMPLES \
  "1{10:1 13:1 " STACKS \
  "} 1{10:1 8:20 66{1:0 2:50 3:51 4:2}} 1{10:1 8:10 66{1:1 2:50 3:51 4:1}} 1{10:1 8:30 66{1:0 17:5}}"

static const char symbolized[] =
    SAMPLES "1{61{1:'/bin/game' 3{1:0x1f0 2{1:'inlined' 2:'a.c' 3:4} 2{1:'update'}}}}"
            "1{10:2 13:1 44{1:50 2:52 6:1} " STACKS "} 1{10:2 54{1:2 2:3 1:2 2:4}}";

static const char *describe_stack(const StsCapture *capture, StsStackId stack) {
  GString *text = g_string_new(NULL);

  for (; stack != STS_NO_STACK; stack = capture->stacks.parent[stack])
    g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "",
                           sts_capture_string(capture, sts_stacks_top(&capture->stacks, stack)->function));
  return keep_text(text);
}

static void test_samples(void) {
  g_autoptr(StsCapture) capture = load_trace(SAMPLES);
  g_autoptr(StsCapture) named = load_trace(symbolized);

  assert_list(capture, SAMPLES, "time_ns tid pid core", "10 51 50 1|20 51 50 0");
  g_assert_cmpstr(describe_stack(capture, capture->samples.stack[0]), ==, "World::step game+0x1f0 main");
  g_assert_cmpint(sts_stacks_top(&capture->stacks, capture->samples.stack[1])->origin, ==, STS_FRAME_KERNEL);
  g_assert_true(sts_test_has_warning(capture, "5 events were lost"));
  assert_list(named, SAMPLES, "time_ns tid", "10 51|20 51|4000 52|8000 52");
  g_assert_cmpstr(describe_stack(named, named->samples.stack[0]), ==, "World::step inlined update main");
}

/* A sample is stamped just before ftrace's record of its switch, or just after. */
static const char switch_stacks[] = COMPACT
    "1{10:1 13:1 59{12{1{3{1:'sched/sched_switch'}}}} " STACKS "}"
    "1{10:1 8:198 66{1:0 2:50 3:51 4:2}} 1{10:1 8:502 66{1:0 2:50 3:51 4:1}} 1{10:1 8:650 66{1:1 2:50 3:52 4:1}}";

static void test_switch_stacks(void) {
  g_autoptr(StsCapture) capture = load_trace(switch_stacks);
  const StsRuns *runs = &sts_test_thread(capture, "logic")->runs;

  g_assert_cmpstr(describe_stack(capture, runs->stack[0]), ==, "futex_wait main");
  g_assert_cmpstr(describe_stack(capture, runs->stack[1]), ==, "World::step game+0x1f0 main");
  g_assert_cmpuint(capture->counts.samples, ==, 0);
  g_assert_true(sts_test_has_warning(capture, "1 stack was sampled"));
}

/* Thread 51's track event spans its first stall. */
static void test_with_track_events(void) {
  g_autoptr(StsCapture) capture = load_trace(
      COMPACT
      "1{60{1:2 4{1:50 2:51 5:'logic of a long name'}}} 1{8:150 11{9:1 11:2 17:1}} 1{8:450 11{9:2 11:2 17:1}}");

  assert_list(capture, MARKERS, "thread execution_ns stalled_ns", "logic of a long name 100 200");
  g_assert_cmpuint(capture->threads->len, ==, 2);
}

static void test_unread_pages(void) {
  g_autoptr(StsCapture) capture = load_trace(COMPACT "1{1{1:1 8{1:700 2:12} 8{1:800 2:12}}}");

  g_assert_true(sts_test_has_warning(capture, "2 damaged records"));
}

static void test_frame_kind(void) {
  g_autoptr(StsCapture) capture = load_trace(
      "1{10:1 13:1 12{5{1:1 2:'schedule'} 6{1:1 2:1 7:2} 7{1:1 2:1}}} 1{10:1 8:10 66{1:0 2:50 3:51 4:1}}");

  g_assert_cmpint(sts_stacks_top(&capture->stacks, capture->samples.stack[0])->origin, ==, STS_FRAME_KERNEL);
}

static void test_mangled(void) {
  const char *const samples[] = {compact, plain, io, gpu, symbolized, switch_stacks};

  for (gsize i = 0; i < G_N_ELEMENTS(samples); i++)
    mangle_trace(samples[i]);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/perfetto/compact", test_compact);
  g_test_add_func("/perfetto/plain", test_plain);
  g_test_add_func("/perfetto/distant-bundles", test_distant_bundles);
  g_test_add_func("/perfetto/losses", test_losses);
  g_test_add_func("/perfetto/uneven-columns", test_uneven_columns);
  g_test_add_func("/perfetto/io", test_io);
  g_test_add_func("/perfetto/gpu", test_gpu);
  g_test_add_func("/perfetto/samples", test_samples);
  g_test_add_func("/perfetto/switch-stacks", test_switch_stacks);
  g_test_add_func("/perfetto/with-track-events", test_with_track_events);
  g_test_add_func("/perfetto/unread-pages", test_unread_pages);
  g_test_add_func("/perfetto/frame-kind", test_frame_kind);
  g_test_add_func("/perfetto/mangled-kernel", test_mangled);
  return g_test_run();
}
