/* Recordings of frames, functions and USDT probes in a program that has no markers. */
#include "machine.h"
#include "sts-function-names.h"

#define SPAN_SUBJECT STS_BUILD_DIR "/tests/record/span-subject"
#define SPAN_LIBRARY STS_BUILD_DIR "/tests/record/libspan-library.so"

typedef struct {
  StsRange range;
  StsThreadId thread;
} Span;

static int compare_starts(gconstpointer left, gconstpointer right) {
  const Span *a = left, *b = right;

  return (a->range.start > b->range.start) - (a->range.start < b->range.start);
}

/* Those that have ended, in the order of their starts. They are freed when the test ends. */
static const Span *find_spans(const StsCapture *capture, const char *channel, const char *name,
                              guint *count) {
  GArray *spans = g_array_new(FALSE, FALSE, sizeof(Span));

  for (guint i = 0; i < capture->tracks->len; i++) {
    const StsTrack *track = g_ptr_array_index(capture->tracks, i);
    const StsItems *items = &track->items;
    for (guint32 row = 0; g_str_equal(track->channel.name, channel) && row < items->table.n_rows; row++)
      if (g_str_equal(sts_capture_string(capture, items->name[row]), name) &&
          !(items->flags[row] & STS_ITEM_OPEN))
        g_array_append_vals(spans, &(Span){{items->start[row], items->end[row]}, track->thread}, 1);
  }
  g_array_sort(spans, compare_starts);
  g_test_queue_destroy((GDestroyNotify)g_array_unref, spans);
  *count = spans->len;
  return (const Span *)spans->data;
}

static const Span *expect_spans(const StsCapture *capture, const char *channel, const char *name,
                                guint expected) {
  guint count;
  const Span *spans = find_spans(capture, channel, name, &count);

  g_assert_cmpuint(count, ==, expected);
  return spans;
}

static void test_calls(void) {
  const char *said;

  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture =
      record("--span descend --span bail_out --span tick --span span-subject:hand_over --span count_down "
             "--span subject:long__job '" SPAN_SUBJECT "' calls",
             &said);
  const Span *descents = expect_spans(capture, "Functions", "descend", 4);

  sts_test_check_capture(capture);
  g_assert_null(strstr(said, "span of"));
  for (int depth = 0; depth < 3; depth++)
    g_assert_cmpint(sts_range_length(descents[depth].range), >=, (3 - depth) * 2 * STS_MILLISECOND);
  g_assert_cmpint(descents[0].range.end, >, descents[1].range.end);
  g_assert_cmpint(descents[1].range.end, >, descents[2].range.end);
  g_assert_cmpuint(descents[3].thread, !=, descents[0].thread);

  const Span *left = expect_spans(capture, "Functions", "bail_out", 1);
  g_assert_cmpint(sts_range_length(left->range), >=, 2 * STS_MILLISECOND);
  g_assert_cmpint(left->range.end, <, expect_spans(capture, "Functions", "tick", 1)->range.start);
  g_assert_cmpint(sts_range_length(expect_spans(capture, "Functions", "hand_over", 1)->range), >=,
                  5 * STS_MILLISECOND);
  expect_spans(capture, "Functions", "count_down", 1);
  g_assert_cmpint(sts_range_length(expect_spans(capture, "USDT", "subject:long-job", 1)->range), >=,
                  2 * STS_MILLISECOND);
}

static void test_frames(void) {
  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture = record("'" SPAN_SUBJECT "' draw '" SPAN_LIBRARY "'", NULL);
  const Span *frames = expect_spans(capture, "Frames", "Frame", 4);

  g_assert_cmpint(frames[0].range.end, ==, frames[1].range.start);
  g_assert_cmpint(frames[1].range.end, ==, frames[2].range.start);
  g_assert_cmpint(sts_range_length(frames[1].range), >=, 50 * STS_MILLISECOND);
  g_assert_cmpint(frames[3].range.start - frames[2].range.end, >=, 100 * STS_MILLISECOND);
}

static void test_frames_of_running_child(void) {
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) shell =
      g_subprocess_new(G_SUBPROCESS_FLAGS_NONE, NULL, "sh", "-c", "\"$0\" draw \"$1\"; true", SPAN_SUBJECT,
                       SPAN_LIBRARY, NULL);
  g_autofree char *arguments = g_strconcat("--pid ", g_subprocess_get_identifier(shell), NULL);
  g_autoptr(StsCapture) capture = record(arguments, NULL);

  expect_spans(capture, "Frames", "Frame", 4);
}

static void test_looked_up_frames(void) {
  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture = record("'" SPAN_SUBJECT "' look-up '" SPAN_LIBRARY "'", NULL);

  expect_spans(capture, "Frames", "Frame", 4);
}

static void test_own_frames(void) {
  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture = record("'" SPAN_SUBJECT "' mark '" SPAN_LIBRARY "'", NULL);

  expect_spans(capture, "Own", "Frame", 5);
  expect_spans(capture, "Frames", "Frame", 0);
}

static void test_frame_function(void) {
  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture =
      record("--frame '" SPAN_LIBRARY ":eglSwapBuffers' '" SPAN_SUBJECT "' mark '" SPAN_LIBRARY "'", NULL);

  expect_spans(capture, "Frames", "Frame", 4);
}

static void test_child(void) {
  guint count;

  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture = record("--span tick '" SPAN_SUBJECT "' fork", NULL);

  find_spans(capture, "Functions", "tick", &count);
  g_assert_cmpuint(count, >, 0);
}

static void test_too_often(void) {
  const char *said;

  if (!machine_can_record())
    return;
  g_autoptr(StsCapture) capture = record("--span tick '" SPAN_SUBJECT "' flood", &said);

  assert_contains(said, "“tick” is called too often");
  assert_contains(said, "exited with status 0");
}

/* Whether the subject has a probe, and its semaphore. */
static void check_state(GSubprocess *subject, const char *expected) {
  char line[4];

  g_output_stream_write_all(g_subprocess_get_stdin_pipe(subject), "\n", 1, NULL, NULL, NULL);
  g_input_stream_read_all(g_subprocess_get_stdout_pipe(subject), line, sizeof line, NULL, NULL, NULL);
  g_assert_cmpmem(line, sizeof line, expected, strlen(expected));
}

static void test_reach(void) {
  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) recorder = recorder_start(
      "-o out.stallscope --span tick --span subject:long-job '" SPAN_SUBJECT "' tell later", 0);
  g_autoptr(GSubprocess) bystander = g_subprocess_new(
      G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, SPAN_SUBJECT, "tell", NULL);

  check_state(recorder, "1 1\n");
  check_state(bystander, "0 0\n");
  g_subprocess_send_signal(recorder, SIGUSR1);
  g_subprocess_wait(recorder, NULL, NULL);
  check_state(recorder, "0 0\n");
  recorder_finish(recorder, 0, NULL);
}

static void check_refusal(const char *name, const char *reason) {
  g_autofree char *arguments = g_strdup_printf("-o out.stallscope --span '%s' '" SPAN_SUBJECT "' tell", name);
  g_autoptr(GSubprocess) recorder = recorder_start(arguments, 0);
  const char *output;

  assert_contains(recorder_finish(recorder, 1, &output), reason);
  g_assert_cmpstr(output, ==, "");
}

static void test_refusals(void) {
  if (!machine_can_record())
    return;
  check_refusal("decsend", "The nearest names are: descend");
  check_refusal("subject:long-jab", "The nearest names are: subject:long-job");
  check_refusal("libnowhere:descend", "There is no function");
#ifdef __aarch64__
  check_refusal("tangled", "one of its exits is an instruction that the kernel cannot probe");
#else
  check_refusal("tangled", "it jumps into the middle of an instruction");
#endif
  check_refusal("libc:strlen", "its code is chosen for the processor");
}

static void test_list(void) {
  const char *output;

  if (!machine_can_record())
    return;
  g_autoptr(GSubprocess) recorder = recorder_start("--list-spans '" SPAN_SUBJECT "'", 0);

  recorder_finish(recorder, 0, &output);
  assert_contains(output, "usdt\tsubject:long-job\t");
  assert_contains(output, "function\tdescend\t");
}

/* The sum of the starts of the functions that @name fits, or -1 if it is ambiguous. */
static int match(const char *name) {
  static const char *const symbols[] = {
      "_ZN4game5World4stepEi",
      "_ZN4game5World4stepEd.isra.0",
      "_ZN4game5World4stepEi.cold",
      "_ZN4game5Other4stepEv",
      "_ZN4game5twiceIiEET_S1_",
      "_ZN4game5twiceIdEET_S1_",
      "_ZNK4game5World4nameB5cxx11Ev",
      "_ZN4game12_GLOBAL__N_16hiddenEi",
      "_ZN4game5WorldclEi",
      "_ZN43_$LT$r..world..W$u20$as$u20$r..world..T$GT$2go17h0123456789abcdefE",
      "main.(*Server).Handle",
  };
  g_autoptr(StsNameTable) names = sts_name_table_new();
  g_autoptr(GPtrArray) files = g_ptr_array_new();
  StsProbedBinary binary = {.names = names};
  int sum = 0;

  for (gsize i = 0; i < G_N_ELEMENTS(symbols); i++)
    sts_name_table_add(names, 1U << i, 1, symbols[i], -1, 0);
  g_ptr_array_add(files, &binary);
  g_autoptr(GArray) found = sts_function_names_find(files, name, NULL);
  for (guint i = 0; found && i < found->len; i++)
    sum += (int)g_array_index(found, StsFunction, i).extent.start;
  return found ? sum : -1;
}

static void test_names(void) {
  g_assert_cmpint(match("game::World::step"), ==, 1 + 2);
  g_assert_cmpint(match("World::step(int)"), ==, 1 + 2);
  g_assert_cmpint(match("_ZN4game5World4stepEi"), ==, 1);
  g_assert_cmpint(match("step"), ==, -1);
  g_assert_cmpint(match("orld::step"), ==, 0);
  g_assert_cmpint(match("twice"), ==, 16 + 32);
  g_assert_cmpint(match("game::twice<double>"), ==, 32);
  g_assert_cmpint(match("World::name() const"), ==, 64);
  g_assert_cmpint(match("game::hidden"), ==, 128);
  g_assert_cmpint(match("World::operator()"), ==, 256);
  g_assert_cmpint(match("W::go"), ==, 512);
  g_assert_cmpint(match("(*Server).Handle"), ==, 1024);
  g_assert_cmpint(match(""), ==, 0);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/recorded-spans/calls", test_calls);
  g_test_add_func("/recorded-spans/frames", test_frames);
  g_test_add_func("/recorded-spans/frames-of-running-child", test_frames_of_running_child);
  g_test_add_func("/recorded-spans/looked-up-frames", test_looked_up_frames);
  g_test_add_func("/recorded-spans/own-frames", test_own_frames);
  g_test_add_func("/recorded-spans/frame-function", test_frame_function);
  g_test_add_func("/recorded-spans/child", test_child);
  g_test_add_func("/recorded-spans/too-often", test_too_often);
  g_test_add_func("/recorded-spans/reach", test_reach);
  g_test_add_func("/recorded-spans/refusals", test_refusals);
  g_test_add_func("/recorded-spans/list", test_list);
  g_test_add_func("/recorded-spans/names", test_names);
  return g_test_run();
}
