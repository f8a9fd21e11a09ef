/* A saved range answers as that range of the whole capture does, and holds nothing from outside it. */
#include "sts-save.h"
#include "sts-schedule.h"
#include "sts-why.h"

static const char *save(const StsCapture *capture, StsRange range) {
  const char *path = sts_test_write("range.stallscope", "", 0);

  g_assert_true(sts_save(capture, range, path, NULL, NULL));
  return path;
}

static StsCapture *save_and_open(const StsCapture *capture, StsRange range) {
  g_autoptr(GError) error = NULL;
  StsCapture *part = sts_load(&(StsLoadOptions){.path = save(capture, range)}, NULL, &error);

  g_assert_no_error(error);
  return part;
}

static const char *explain(StsCapture *capture, StsRange range) {
  g_autoptr(StsFilter) filter = sts_filter_new();

  filter->range = range;
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(StsResultTable) causes = sts_why_explain(selection, NULL, NULL);
  return sts_test_describe_table(causes, "kind tid thread function path time_ns held_by.tid held_by.time_ns "
                                         "longest.start_ns longest.duration_ns");
}

/* Of any order of length, and often with its edges on whole microseconds, where the events are. */
static StsRange draw_range(StsRange within, GRand *random) {
  StsTime start = within.start + (StsTime)(g_rand_double(random) * (double)sts_range_length(within));
  StsTime end = start + (StsTime)(g_rand_double(random) *
                                  (double)((within.end - start) >> g_rand_int_range(random, 0, 8)));

  if (g_rand_boolean(random))
    return (StsRange){start, end + 1};
  return (StsRange){MAX(start - start % STS_MICROSECOND, within.start),
                    end - end % STS_MICROSECOND + STS_MICROSECOND};
}

static void assert_same_causes(StsCapture *whole, GRand *random, guint n_rounds) {
  for (guint round = 0; round < n_rounds * (g_test_thorough() ? 20 : 1); round++) {
    StsRange range = draw_range(whole->range, random);
    g_autoptr(StsCapture) part = save_and_open(whole, range);
    g_assert_cmpstr(explain(part, STS_ALL_TIME), ==, explain(whole, range));
    g_assert_true(sts_capture_has_scheduling(part));

    StsRange inner = sts_range_intersect(draw_range(part->range, random), range);
    g_autoptr(StsCapture) part_of_part = save_and_open(part, inner);
    g_assert_cmpstr(explain(part_of_part, STS_ALL_TIME), ==, explain(whole, inner));
  }
}

static void test_random_schedules(void) {
  for (guint32 seed = 1; seed <= 8; seed++) {
    g_autoptr(Schedule) schedule = schedule_new(seed);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    assert_same_causes(schedule->capture, random, 10);
  }
}

static void test_recording(gconstpointer path) {
  g_autoptr(StsCapture) capture = sts_test_load(path);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);

  assert_same_causes(capture, random, 15);
}

/* Spans that overlap without nesting are inner by their starts, which the edge makes equal. */
static void test_crossing_spans(void) {
  g_autoptr(StsCapture) whole = sts_test_load_text(
      "# tracer: nop\n"
      "<idle>-0 (0) [000] d..2. 1.000000: sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=app next_pid=7 next_prio=120\n"
      "app-7 (7) [000] ..... 1.000010: tracing_mark_write: S|7|Early|1\n"
      "app-7 (7) [000] ..... 1.000020: tracing_mark_write: B|7|Late\n"
      "app-7 (7) [000] ..... 1.000025: tracing_mark_write: S|7|Latest|2\n"
      "app-7 (7) [000] ..... 1.000050: tracing_mark_write: F|7|Early|1\n"
      "app-7 (7) [000] ..... 1.000060: tracing_mark_write: F|7|Latest|2\n"
      "app-7 (7) [000] ..... 1.000090: tracing_mark_write: E|7\n");
  g_autoptr(GRand) random = g_rand_new_with_seed(1);

  assert_same_causes(whole, random, 20);
}

static gboolean file_has(const char *path, const char *text) {
  g_autofree char *bytes = NULL;
  gsize size;

  g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
  return memmem(bytes, size, text, strlen(text)) != NULL;
}

static void test_keeps_no_other_texts(void) {
  g_autofree char *text = g_strdelimit(
      g_strdup(
          "[{'ph':'X','pid':1,'tid':1,'ts':10,'dur':5,'name':'SECRET span','args':{'SECRET key':'SECRET value',"
          "'n':0.987654321}},"
          "{'ph':'b','pid':1,'tid':1,'ts':10,'id':1,'cat':'SECRET category','name':'SECRET track'},"
          "{'ph':'e','pid':1,'tid':1,'ts':12,'id':1,'cat':'SECRET category','name':'SECRET track'},"
          "{'ph':'X','pid':1,'tid':1,'ts':50,'dur':5,'name':'Kept','args':{'a':'b','n':-3,'r':0.25}},"
          "{'ph':'C','pid':1,'ts':90,'name':'SECRET counter','args':{'SECRET series':1}}]"),
      "'", '"');
  g_autoptr(StsCapture) whole = sts_test_load_text(text);
  StsRange range = {40000, 60000};

  g_ptr_array_add(whole->warnings, g_strdup("“SECRET span” never ends."));
  g_ptr_array_add(whole->warnings, g_strdup("/home/SECRET was not found."));
  g_ptr_array_add(whole->warnings, g_strdup("3 events were lost."));
  const char *path = save(whole, STS_ALL_TIME);
  g_assert_true(file_has(path, "SECRET track") && file_has(path, "987654321"));
  path = save(whole, range);
  g_assert_false(file_has(path, "SECRET") || file_has(path, "987654321"));

  g_autoptr(StsCapture) part = save_and_open(whole, range);
  g_autoptr(GArray) arguments = sts_element_arguments(part, (StsElement){STS_ELEMENT_MARKER, 0, 0});
  const char *values[] = {"b", "-3", "0.25"};
  g_assert_cmpuint(part->tracks->len, ==, 1);
  g_assert_cmpuint(part->counts.events, ==, 1);
  for (gsize i = 0; i < G_N_ELEMENTS(values); i++)
    g_assert_cmpstr(g_array_index(arguments, StsArgument, i).value, ==, values[i]);
  g_assert_true(sts_test_has_warning(part, "3 events were lost"));
  g_assert_true(sts_test_has_warning(part, "2 warnings were left out"));
}

/* In its first 300 ms the program has not come to these. */
static void test_keeps_no_other_stacks(void) {
  static const char *const later[] = {"update_player_armor", "terrain.pak", "Streamer"};
  g_autoptr(StsCapture) whole = sts_test_load("tests/store/version-1.stallscope.xz");
  StsRange range = {whole->range.start, whole->range.start + 300 * STS_MILLISECOND};

  for (gsize i = 0; i < G_N_ELEMENTS(later); i++) {
    g_assert_true(file_has(save(whole, STS_ALL_TIME), later[i]));
    g_assert_false(file_has(save(whole, range), later[i]));
  }
  g_autoptr(StsCapture) part = save_and_open(whole, (StsRange){range.start, range.start + 1});
  g_assert_cmpuint(part->stacks.modules->len, <, whole->stacks.modules->len);
  g_assert_cmpuint(part->stacks.frames->len, <, whole->stacks.frames->len / 4);
}

/* It has no switch, and was saved with neither a count of events nor a word on scheduling. */
static void test_older_range(void) {
  g_autoptr(StsCapture) part = sts_test_load("tests/store/version-1-range.stallscope.xz");
  g_autoptr(StsCapture) again = save_and_open(part, STS_ALL_TIME);

  g_assert_cmpuint(part->counts.context_switches, ==, 0);
  g_assert_cmpuint(part->counts.events, ==, 2);
  g_assert_true(sts_capture_has_scheduling(part) && sts_capture_has_scheduling(again));
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/saved-ranges/why/random-schedules", test_random_schedules);
  g_test_add_data_func("/saved-ranges/why/recorder", "tests/store/version-1.stallscope.xz", test_recording);
  g_test_add_data_func("/saved-ranges/why/perf", "tests/data/frames-fp.script.txt.xz", test_recording);
  g_test_add_data_func("/saved-ranges/why/lost-events", "tests/data/overwritten.ftrace.txt.xz",
                       test_recording);
  g_test_add_func("/saved-ranges/why/crossing-spans", test_crossing_spans);
  g_test_add_func("/saved-ranges/keeps-no-other/texts", test_keeps_no_other_texts);
  g_test_add_func("/saved-ranges/keeps-no-other/stacks", test_keeps_no_other_stacks);
  g_test_add_func("/saved-ranges/older", test_older_range);
  return g_test_run();
}
