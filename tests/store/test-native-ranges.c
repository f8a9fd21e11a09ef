/* A range of a native file keeps its totals, and opens again. */
#include "native-bytes.h"

static const char *const samples[] = {
    "tests/store/version-1.stallscope.xz", "tests/data/frames-fp.script.txt.xz",
    "tests/data/overwritten.ftrace.txt.xz", "tests/store/version-1-events.stallscope.xz"};

static StsTime sum_items(const StsItems *items, StsRange range) {
  StsTime sum = 0;

  for (guint32 row = 0; row < items->table.n_rows; row++)
    sum += sts_range_overlap(sts_items_range(items, row), range);
  return sum;
}

/* Every total that @range has, leaving out the threads and tracks that have none. */
static char *describe_totals(const StsCapture *capture, StsRange range) {
  GString *text = g_string_new(NULL);

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    StsTimeSums sums = sts_thread_sum(thread, range);
    if (sums.execution + sts_time_sums_stalled(&sums) == 0)
      continue;
    g_string_append_printf(text, "\n%d %s %ld %ld %ld", thread->tid, thread->channel.name, sums.execution,
                           sums.n_switches, sum_items(&thread->file_operations, range));
    for (StsCategory category = 0; category < STS_N_CATEGORIES; category++)
      g_string_append_printf(text, " %ld+%ld", sums.waiting[category], sums.ready[category]);
  }
  for (guint i = 0; i < capture->cores->len; i++) {
    StsCoreCursor cursor = {sts_capture_core(capture, i)};
    StsCoreSums before = sts_core_cursor_sum_before(&cursor, range.start);
    StsCoreSums after = sts_core_cursor_sum_before(&cursor, range.end);
    g_string_append_printf(text, "\ncore %ld %ld %ld", after.busy - before.busy, after.idle - before.idle,
                           after.n_switches - before.n_switches);
  }
  for (guint i = 0; i < capture->tracks->len; i++) {
    const StsTrack *track = sts_capture_track(capture, i);
    if (sum_items(&track->items, range) > 0)
      g_string_append_printf(text, "\n%s %ld", track->channel.name, sum_items(&track->items, range));
  }
  return g_string_free(text, FALSE);
}

/* Half of the edges fall exactly on a switch. */
static StsTime pick_time(const StsCapture *capture, GRand *random) {
  const StsCpuSlices *slices = capture->cores->len > 0 ? &sts_capture_core(capture, 0)->slices : NULL;

  if (slices && slices->table.n_rows > 0 && g_rand_boolean(random))
    return slices->time[g_rand_int_range(random, 0, slices->table.n_rows)];
  return capture->range.start + (StsTime)(g_rand_double(random) * (double)sts_range_length(capture->range));
}

static StsRange pick_range(const StsCapture *capture, GRand *random) {
  StsTime a = pick_time(capture, random), b = pick_time(capture, random);

  return (StsRange){MIN(a, b), MAX(a, b) + (a == b)};
}

static void test_range_keeps_totals(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);

  for (gsize i = 0; i < G_N_ELEMENTS(samples); i++) {
    g_autoptr(StsCapture) capture = sts_test_load(samples[i]);
    for (guint round = 0; round < 12; round++) {
      StsRange range = pick_range(capture, random);
      g_autoptr(StsCapture) part = save_and_open(capture, range);
      g_autofree char *expected = describe_totals(capture, range),
                      *found = describe_totals(part, STS_ALL_TIME);
      g_assert_cmpstr(found, ==, expected);
      g_assert_true(sts_test_has_warning(part, "range of a longer capture"));
      sts_test_check_capture(part);
    }
  }
}

static void delay_slices(StsCapture *capture, StsTime delay) {
  for (guint i = 0; i < capture->cores->len; i++) {
    StsCpuSlices *slices = &sts_capture_core(capture, i)->slices;
    for (guint32 row = 0; row < slices->table.n_rows; row++)
      slices->time[row] = CLAMP(slices->time[row] + delay, capture->range.start, capture->range.end);
  }
}

/* A file may put the cores' slices before or after the threads' runs, and still open. */
static void test_range_between_slice_and_run(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);

  for (int sign = -1; sign <= 1; sign += 2) {
    g_autoptr(StsCapture) capture = sts_test_load("tests/data/overwritten.ftrace.txt.xz");
    delay_slices(capture, sign * sts_range_length(capture->range) / 1000);
    for (guint round = 0; round < 12; round++) {
      StsRange range = pick_range(capture, random);
      g_autoptr(StsCapture) part = save_and_open(capture, range);
      g_assert_true(sts_range_equal(part->range, range));
    }
  }
}

static void test_range_of_spans(void) {
  g_autoptr(StsCapture) capture = load_trace_events();
  g_autoptr(StsCapture) part = save_and_open(capture, (StsRange){22000, 50000});
  g_autoptr(StsCapture) later = save_and_open(capture, (StsRange){35000, 50000});

  g_assert_cmpstr(sts_test_list(part, STS_ITEMS_MARKERS, "name start_ns duration_ns open execution_ns"), ==,
                  "Frame 22000 28000 true null|Post 22000 8000 false null|Work 40000 10000 true null");
  g_assert_cmpuint(part->flows.table.n_rows, ==, 1);
  g_assert_cmpint(sts_element_range(part, sts_element_for_flow_end(part, part->flows.from[0])).end, ==,
                  30000);
  g_assert_cmpuint(later->flows.table.n_rows, ==, 0);
  g_assert_cmpuint(later->counts.counter_values, ==, 1);
}

/* Real events, dropped, repeated and moved to other cores and times, as no kernel would write them. */
static char *shuffle_events(char *const *lines, GRand *random) {
  GString *text = g_string_new(NULL);
  guint first = g_rand_int_range(random, 20, (int)g_strv_length((char **)lines) - 200);

  for (guint i = first; i < first + 150; i++) {
    const char *line = lines[g_rand_int(random) % 8 ? i : first + g_rand_int(random) % 150];
    const char *core = strstr(line, " [00");
    gsize start = text->len;
    g_string_append_printf(text, "%s\n", line);
    if (core && g_rand_int(random) % 8 == 0)
      text->str[start + (core - line) + 4] = (char)('0' + g_rand_int(random) % 3);
    if (g_rand_int(random) % 100 == 0)
      g_string_append(text, "CPU:1 [LOST 3 EVENTS]\n");
  }
  return g_string_free(text, FALSE);
}

/* The reader's checks must not be stricter than what the importer makes. */
static void test_whatever_opens_is_saved(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(4);
  g_autoptr(GBytes) bytes = sts_test_read("tests/data/frames.report.txt.xz");
  g_autofree char *sound = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
  g_auto(GStrv) lines = g_strsplit(sound, "\n", -1);

  for (guint round = 0; round < (g_test_thorough() ? 4000 : 60); round++) {
    g_autofree char *text = shuffle_events(lines, random);
    g_autoptr(StsCapture) capture = sts_test_load_text(text);
    StsTime time = pick_time(capture, random);
    g_object_unref(save_and_open(capture, STS_ALL_TIME));
    g_autoptr(StsCapture) part =
        save_and_open(capture, round % 2 ? (StsRange){time, STS_TIME_LIMIT} : (StsRange){0, time + 1});
    sts_test_check_capture(part);
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/native/range/keeps-totals", test_range_keeps_totals);
  g_test_add_func("/native/range/between-slice-and-run", test_range_between_slice_and_run);
  g_test_add_func("/native/range/spans", test_range_of_spans);
  g_test_add_func("/native/whatever-opens-is-saved", test_whatever_opens_is_saved);
  return g_test_run();
}
