/* The many ways in which perf, simpleperf, trace-cmd and the kernel print the same events. */
#include "sts-test.h"

#define CASE(name) "tests/data/cases/" name ".txt"
#define FIELDS(from, to) \
  "sched_switch: prev_comm=t" from " prev_pid=" from " prev_prio=120 prev_state=S ==> next_comm=t" to \
  " next_pid=" to " next_prio=120\n"
#define SWITCH(head, time, from, to) head " 1.0000" time ": sched:" FIELDS(from, to)
#define SAMPLE(head, time) head " 1.0000" time ": 1000 cpu-clock: 401000 work+0x1 (/app)\n"
#define REPORT(head, time, from, to) head " 1.0000" time ": " FIELDS(from, to)

typedef struct {
  const char *name;
  const char *capture; /* a path, or the text itself */
  StsItemType type;
  const char *fields, *want;
  const char *warning; /* part of one; "" if there must be none */
} Story;

static const Story stories[] = {
    {"namespace/threads", CASE("container-perf-script"), STS_ITEMS_THREADS, "tid pid name",
     "1201 1201 render|1202 1201 loader"},
    {"namespace/samples", CASE("container-perf-script"), STS_ITEMS_SAMPLES, "tid", "1201|1201"},
    {"namespace/before-the-proof",
     SAMPLE("t50 7 [000]", "01") SAMPLE("t51 8", "02") SWITCH("t50 7 [000]", "03", "50", "9")
         SWITCH("t51 8 [001]", "04", "51", "0"),
     STS_ITEMS_SAMPLES, "tid", "50|51", ""},
    {"namespace/outsider",
     SWITCH("t50 7/7 [000]", "01", "50", "9") SAMPLE("swapper 0/0 [000]", "02")
         SWITCH("swapper 0/0 [000]", "03", "9", "50"),
     STS_ITEMS_SAMPLES, "tid thread", "9 t9", ""},
    {"namespace/never-proved", SWITCH("t50 7/7 [000]", "01", "50", "9") SAMPLE("other 7/8 [000]", "02"),
     STS_ITEMS_SAMPLES, "tid", "null", "1 event has the id of a pid namespace"},
    {"pid-only/threads", CASE("perf-pid-only"), STS_ITEMS_THREADS, "tid pid name",
     "100 100 main|101 100 a|102 100 b"},
    {"pid-only/readier", CASE("perf-pid-only"), STS_ITEMS_STALLS, "tid readied_by.tid",
     "100 null|101 102|102 null"},
    {"pid-only/one-program",
     SWITCH("t50 50 [000]", "01", "50", "9") SAMPLE("t51 50 [000]", "02")
         SWITCH("t51 50 [000]", "03", "51", "9") SAMPLE("t52 50 [000]", "04") SAMPLE("t51 50", "05"),
     STS_ITEMS_SAMPLES, "tid", "51|null|null", "2 events have no thread id"},
    {"no-id",
     SWITCH("t50 [000]", "01", "50", "51") SAMPLE("t51 [000]", "02") SWITCH("t51 [000]", "03", "51", "50"),
     STS_ITEMS_SAMPLES, "tid", "51", ""},
    {"no-core", CASE("switch-outs-only"), STS_ITEMS_SWITCHES, "from.tid", "1201|1201|1201"},
    {"switch-stack", CASE("context-switches"), STS_ITEMS_STALLS, "duration wait_reason function",
     "5000000 mutex take_queue|0 preempted null", ""},
    {"occurrences",
     "a 5 1.000001: 1 cs: \n\t1 f (/a)\n\na 5 1.000002: 1 page-faults:u: 1 f (/a)\na 5 1.000003: 1 mem:0x10:w: 1 f (/a)\n"
     "a 5 1.000004: 1 alignment-faults: 1 f (/a)\na 5 1.000005: kmalloc: bytes=1\na 5 1.000006: 1 cycles:ppp: 1 f (/a)\n",
     STS_ITEMS_SAMPLES, "time", "1000006000",
     "alignment-faults (1), breakpoint (1), cs (1), kmalloc (1), page-faults (1)"},
    {"old-names", CASE("old-perf-event-names"), STS_ITEMS_STALLS, "duration readied_by.tid",
     "300000 1202|0 null"},
    {"misc-and-date",
     SAMPLE("a 5/6 [001] K    ", "01") SAMPLE("a 5/6 U 2026-12-25 11:03:41.883330", "02")
         SAMPLE("a 5/6 [001] 2026-12-25 11:03:41.883330", "03"),
     STS_ITEMS_SAMPLES, "time tid", "1000001000 6|1000002000 6|1000003000 6", ""},
    {"other-fields",
     "a 5 1.000001: cycles: 7ffe10 401000 one+0x1 (/a) ABI:2 AX:0x0\n  a.c:12\n"
     "a 5 1.000002: cycles: 7ffe10 table (/a) 401000 add (/a) insn: 48 89\n"
     "a 5 1.000003: cycles: 7ffe10\n\t401000 three (/a)\n insn: 48 89\nPERF_RECORD_FINISHED_ROUND\n",
     STS_ITEMS_SAMPLES, "stack", "one|add|three", ""},
    {"unnamed-frames",
     "a 5 1.000001: cycles:\n\tffffffff81000200 [unknown] ([unknown])\n\tffffffff81000300 [unknown] ([kernel.kallsyms])\n"
     "\t1f00 [unknown] (/lib/libc.so.6)\n\t7000 libm.so[+2a] (/lib/libm.so)\n\t10 [unknown] ([unknown])\n",
     STS_ITEMS_SAMPLES, "stack",
     "[kernel.kallsyms]+0xffffffff81000200;[kernel.kallsyms]+0xffffffff81000300;libc.so.6+0x1f00;libm.so+0x2a;[unknown]"},
    {"simpleperf/first", CASE("simpleperf-report-sample"), STS_ITEMS_SAMPLES, "stack",
     "blend_row;draw_scene;main|draw_scene;main", ""},
    {"simpleperf/microseconds",
     "a\t5 [000] 1.42:\t\t1 cpu-cycles:\nffffffc000081000\tf ([kernel.kallsyms])\n", STS_ITEMS_SAMPLES,
     "time stack", "1000042000 f", ""},
    {"simpleperf/off-cpu",
     "a b\t5/6 [000] 1.000001: 9 cpu-clock:\n\t  1000 f (/a)\n\n"
     "a b\t5/6 [000] 1.000002: 9 cpu-clock:\n\tffffffc000081000 __schedule ([kernel.kallsyms])\n\n"
     "a b\t5/6 [000] 1.000003: 9 sched:sched_switch:\n\tffffffc000081000 __schedule ([kernel.kallsyms])\n\n",
     STS_ITEMS_SAMPLES, "thread tid pid stack", "a b 6 5 f", "sched_switch (2)"},
    {"simpleperf/tracing-data",
     "a\t5/5 [000] 1.000001: 1 sched:sched_switch:\n\t  1000 f (/a)\n\ttracing data:\n\t\tcommon_pid : 5\n\t\tprev_comm : a\n"
     "\t\tprev_pid : 5\n\t\tprev_prio : 120\n\t\tprev_state : 1\n\t\tnext_comm : b c\n\t\tnext_pid : 6\n\t\tnext_prio : 120\n\n",
     STS_ITEMS_SWITCHES, "from.tid to.tid to.name", "5 6 b c", ""},
    {"report/raw-flags", CASE("report-raw"), STS_ITEMS_STALLS, "tid readied_by.interrupt",
     "100 true|200 null", ""},
    {"report/ts-diff", CASE("report-ts-diff"), STS_ITEMS_STALLS, "tid duration", "100 10010000|200 0", ""},
    {"report/instance", CASE("instance"), STS_ITEMS_THREADS, "tid name", "1201 logic|1202 loader", ""},
    {"report/copies",
     REPORT("           t5-5     0d..2.", "01", "5", "6") REPORT("one:       t5-5     0d..2.", "02", "5", "6")
         REPORT("           t6-6     0d..2.", "03", "6", "5")
             REPORT("one:       t6-6     0d..2.", "04", "6", "5"),
     STS_ITEMS_SWITCHES, "time", "1000001000|1000003000", ""},
    {"report/raw-stack",
     "a-5 [000] 1.000001: sched_switch: a:5 [120] Z ==> swapper/0:0 [120]\n"
     "a-5 [000] 1.000002: kernel_stack: size=1 caller=ARRAY[ff, 47]\n",
     STS_ITEMS_THREADS, "tid", "5", "stack (1)"},
    {"report/frame-on-title-line",
     "a-5 [000] 1.000001: sched_switch: a:5 [120] S ==> swapper/0:0 [120]\n"
     "a-5 [000] 1.000002: kernel_stack:         \t=> pipe_read\n\t=> vfs_read\n",
     STS_ITEMS_STALLS, "wait_reason", "pipe"},
    {"perf/unnamed-kernel-advice",
     SWITCH("t5 5 [000]", "01", "5",
            "6") "t6 6 [000] 1.000002: sched:sched_waking: comm=t5 pid=5 prio=120 "
                 "target_cpu=000\n\tffffffff81000100 [unknown] ([kernel.kallsyms])\n",
     STS_ITEMS_STALLS, "readied_by.inferred", "true", "Open the perf.data"},
    {"colon-in-name", "          io: rd-5     [000] 1.000001: tracing_mark_write: hello\n", STS_ITEMS_THREADS,
     "name", "io: rd"},
    {"function-tracer",
     "a-5 [000] .... 1.000001: sys_read <-do_syscall_64\na-5 [000] .... 1.000002: vfs_read <-sys_read\n",
     STS_ITEMS_THREADS, "tid", "5", "function (2)"},
    {"colours",
     "\033[32mt5\033[0m-5 [000] d..2. 1.000001: " FIELDS(
         "5",
         "6") "t6-6 [000] d..2. 1.000002: \033[01;31m\033[Kprint\033[m\033[K: tracing_mark_write: I|6|go\n",
     STS_ITEMS_MARKERS, "name thread", "go t6", ""},
    {"systrace", "tests/data/cases/systrace-use-strict.html", STS_ITEMS_STALLS, "duration readied_by.tid",
     "300000 1202|0 null", ""},
};

static void test_story(gconstpointer data) {
  const Story *story = data;
  g_autoptr(StsCapture) capture =
      strchr(story->capture, '\n') ? sts_test_load_text(story->capture) : sts_test_load(story->capture);

  g_assert_cmpstr(sts_test_list(capture, story->type, story->fields), ==, story->want);
  if (story->warning && *story->warning)
    g_assert_true(sts_test_has_warning(capture, story->warning));
  else if (story->warning)
    g_assert_cmpstr(capture->warnings->len > 0 ? capture->warnings->pdata[0] : "", ==, "");
}

/* More events than are held back at once, with each sample before the switch that tells its thread. */
static void test_long_text(gconstpointer has_only_pid) {
  enum { N_ROUNDS = 40000 };
  g_autoptr(GString) text = g_string_new(NULL);

  for (int i = 0; i < N_ROUNDS; i++) {
    int from = 50 + i % 2, to = 101 - from, own = has_only_pid ? 50 : from - 43;
    g_string_append_printf(
        text, "t %d [0] 1.%06d: cycles:\nt %d [0] 1.%06d: sched:sched_switch: t:%d [120] S ==> t:%d [120]\n",
        own, 2 * i, own, 2 * i + 1, from, to);
  }
  g_autoptr(StsCapture) capture = sts_test_load_text(text->str);
  g_auto(GStrv) tids = g_strsplit(sts_test_list(capture, STS_ITEMS_SAMPLES, "tid"), "|", -1);

  g_assert_cmpuint(g_strv_length(tids), ==, N_ROUNDS);
  for (int i = 0; i < N_ROUNDS; i++)
    g_assert_cmpstr(tids[i], ==, i % 2 ? "51" : "50");
  g_assert_cmpuint(capture->threads->len, ==, 2);
}

static void test_unnamed_kernel_frames(void) {
  g_autoptr(StsCapture) capture = sts_test_load(CASE("perf-unnamed-kernel"));
  guint count = 0;

  for (guint i = 0; i < capture->stacks.frames->len; i++) {
    const StsFrame *frame = &g_array_index(capture->stacks.frames, StsFrame, i);
    count += frame->unnamed && frame->origin == STS_FRAME_KERNEL;
  }
  g_assert_cmpuint(count, ==, 3);
}

static void test_refusals(void) {
  static const char *const cases[][2] = {
      {CASE("perf-script-no-times"), "has no times"},
      {CASE("function-graph"), "function_graph tracer"},
      {" 0)               |  schedule() {\n 0) ! 310.000 us  |  }\n", "function_graph tracer"},
      {"# tracer: blk\n#\n8,0 Q R 1 + 8\n", "blk tracer"},
      {"# tracer: nop\n#\n" FIELDS("5", "6"), "context-info"},
      {"a 5 1.000001: 401000 work (/app)\n", "does not name its events"},
      {SAMPLE("main", "01") SAMPLE("main", "02") SAMPLE("Worker 1", "03"), "neither thread ids nor cores"},
      {"# Samples: 1K of event 'cycles'\n#\n 50.00% app app [.] work\n", "“perf report”"},
      {"\n Performance counter stats for 'true':\n", "“perf stat”"},
      {"  Task   |   Runtime ms  | Switches |\n", "“perf sched”"},
      {"\nRuntime summary\n     comm  parent   sched-in     run-time    min-run\n", "“perf sched”"},
      {"  *A0          46.345522 secs A0 => migration/0:16\n", "“perf sched”"},
      {" 0.000 ( 0.004 ms): a/5 brk() = 0x1000\n 0.100 ( 0.004 ms): a/5 close(fd: 3) = 0\n", "“perf trace”"},
      {"0x1f8 [0x50]: event: 1\n", "raw records"},
      {"8,0 3 1 0.000000000 697 G W 223490 + 8 [a]\n8,0 3 2 0.000001829 697 P R [a]\n", "blkparse"},
      {"app;main;work 12\napp;main 3\n", "folded stacks"},
      {"# callgrind format\nversion: 1\n", "callgrind"},
      {"<html>\r<script>\r</script>\n", "carriage returns"},
      {"SIMPLEPERF\1\n", "protobuf"},
      {"for (i = 0; i < 3; i++)\n\tface = 12;\n\tadded one\n", "not a capture"},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    const char *text = cases[i][0];
    g_autoptr(GError) error = NULL;

    g_assert_null(strchr(text, '\n') ? sts_test_try_load(text, -1, &error)
                                     : sts_load(&(StsLoadOptions){sts_test_path(text)}, NULL, &error));
    if (!strstr(error->message, cases[i][1]))
      g_error("“%s” lacks “%s”", error->message, cases[i][1]);
  }
}

static void test_mangled(gconstpointer path) {
  g_autoptr(GBytes) sample = sts_test_read(path);

  sts_test_mangle(sample, 1, 60);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(stories); i++) {
    g_autofree char *path = g_strconcat("/line-heads/", stories[i].name, NULL);
    g_test_add_data_func(path, &stories[i], test_story);
  }
  g_test_add_data_func("/line-heads/namespace/long", GINT_TO_POINTER(FALSE), test_long_text);
  g_test_add_data_func("/line-heads/pid-only/long", GINT_TO_POINTER(TRUE), test_long_text);
  g_test_add_func("/line-heads/unnamed-kernel-frames", test_unnamed_kernel_frames);
  g_test_add_func("/line-heads/refusals", test_refusals);
  g_test_add_data_func("/line-heads/mangled/namespace", CASE("container-perf-script"), test_mangled);
  g_test_add_data_func("/line-heads/mangled/pid-only", CASE("perf-pid-only"), test_mangled);
  g_test_add_data_func("/line-heads/mangled/simpleperf", CASE("simpleperf-report-sample"), test_mangled);
  return g_test_run();
}
