/* Native files hold all of a capture, in each version, and are written safely. */
#include <sys/resource.h>

#include "native-bytes.h"
#include "sts-replace.h"

static const char *const samples[] = {
    "tests/store/version-1.stallscope.xz", "tests/data/frames-fp.script.txt.xz",
    "tests/data/overwritten.ftrace.txt.xz", "tests/store/version-1-events.stallscope.xz"};

static char *list_everything(StsCapture *capture, StsItemType type) {
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(StsResultTable) list = sts_list_new(selection, type, NULL, NULL);
  GString *text = g_string_new(NULL);

  for (guint32 row = 0; row < list->n_rows; row++)
    for (guint column = 0; column < list->columns->len; column++)
      sts_value_append_plain(capture, sts_result_table_get(list, row, column), g_string_append_c(text, '|'));
  return g_string_free(text, FALSE);
}

static void assert_same_lists(StsCapture *capture, StsCapture *other) {
  for (StsItemType type = 0; type <= STS_ITEMS_THREADS; type++) {
    g_autofree char *expected = list_everything(capture, type), *found = list_everything(other, type);
    g_assert_cmpstr(found, ==, expected);
  }
}

static void assert_same(StsCapture *capture, StsCapture *copy) {
  g_autoptr(GByteArray) first = save(capture, STS_ALL_TIME);
  g_autoptr(GByteArray) second = save(copy, STS_ALL_TIME);

  g_assert_cmpmem(&capture->counts, sizeof capture->counts, &copy->counts, sizeof copy->counts);
  g_assert_cmpuint(capture->channels->len, ==, copy->channels->len);
  g_assert_cmpmem(first->data, first->len, second->data, second->len);
  assert_same_lists(capture, copy);
}

/* A column that the model gains needs a row in sts-native-layout.c, or saving would drop it. */
static void test_every_column_is_saved(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/data/frames-fp.script.txt.xz");

  for (const StsNativeGroup *group = sts_native_tables; group->name; group++) {
    for (const StsColumn *column = sts_native_get_table(capture, group, 0)->schema; column->width; column++) {
      const StsNativeField *field = group->fields;
      while (field->name && field->offset != column->offset)
        field++;
      g_assert_nonnull(field->name);
      g_assert_cmpint(field->sparse, ==, column->sparse);
    }
  }
}

static void test_round_trip(void) {
  for (gsize i = 0; i <= G_N_ELEMENTS(samples); i++) {
    g_autoptr(StsCapture) capture =
        i < G_N_ELEMENTS(samples) ? sts_test_load(samples[i]) : load_trace_events();
    g_autoptr(StsCapture) copy = save_and_open(capture, STS_ALL_TIME);
    assert_same(capture, copy);
    g_assert_cmpstr(capture->format, ==, copy->format);
  }
}

static void test_version_1_recording(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/store/version-1.stallscope.xz");
  const char *stalls = sts_test_list(capture, STS_ITEMS_STALLS, "thread category wait_reason function");
  const char *operations = sts_test_list(capture, STS_ITEMS_FILE_OPERATIONS, "thread call bytes path");

  sts_test_check_capture(capture);
  g_assert_cmpstr(capture->format, ==, "stallscope");
  g_assert_cmpstr(sts_capture_process(capture, capture->target)->name, ==, "framelab");
  g_assert_nonnull(strstr(stalls, "|AppMain synchronization mutex update_player_armor|"));
  g_assert_nonnull(strstr(operations, "|Streamer read 1048576 /assets/terrain.pak|"));
  g_assert_nonnull(
      strstr(sts_test_list(capture, STS_ITEMS_DISK_REQUESTS, "device direction"), "|vdb write|"));
  g_assert_nonnull(sts_test_thread(capture, "AppMain")->runs.futex);
  g_assert_cmpint(capture->range.start, ==, 33699312781);
  g_assert_cmpuint(capture->counts.context_switches, ==, 650);
  g_assert_cmpuint(capture->counts.samples, ==, 269);
  g_assert_cmpuint(capture->counts.markers, ==, 68);
  g_assert_cmpuint(capture->counts.disk_requests, ==, 37);
}

static void test_version_1_events(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/store/version-1-events.stallscope.xz");
  StsElement from = sts_element_for_flow_end(capture, capture->flows.from[0]);
  g_autoptr(GArray) arguments = sts_element_arguments(capture, (StsElement){from.kind, from.owner, 0});
  const char *expected[][2] = {{"scene", "größe"}, {"n", "-3"}, {"ratio", "0.25"}};

  g_assert_cmpstr(
      sts_test_list(capture, STS_ITEMS_MARKERS, "tid name start_ns duration_ns execution_ns"), ==,
      "1 Frame 10000 80000 30000|1 Post 20000 10000 null|2 Work 40000 20000 null|2 Done 70000 0 null");
  g_assert_cmpint(sts_element_range(capture, from).start, ==, 20000);
  g_assert_cmpint(capture->flows.to[0].time, ==, 45000);
  g_assert_cmpuint(capture->counts.counter_values, ==, 2);
  g_assert_cmpuint(arguments->len, >=, G_N_ELEMENTS(expected));
  for (gsize i = 0; i < G_N_ELEMENTS(expected); i++) {
    g_assert_cmpstr(g_array_index(arguments, StsArgument, i).name, ==, expected[i][0]);
    g_assert_cmpstr(g_array_index(arguments, StsArgument, i).value, ==, expected[i][1]);
  }
}

/* The stored sums are by the writer's categories. */
static void test_sums_of_other_categories(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/store/version-1.stallscope.xz");
  g_autoptr(GByteArray) bytes = save(capture, STS_ALL_TIME);
  StsTimeSums before = sts_thread_sum(sts_test_thread(capture, "AppMain"), capture->range);

  bytes->data[find_section(bytes, "runs.category.terms")->offset] = 'X';
  mend_checksum(bytes);
  g_autoptr(StsCapture) copy = open_bytes(bytes);
  StsTimeSums after = sts_thread_sum(sts_test_thread(copy, "AppMain"), copy->range);
  g_assert_cmpint(sts_time_sums_of(&before, STS_CATEGORY_SYNCHRONIZATION), >, 0);
  g_assert_cmpint(sts_time_sums_of(&after, STS_CATEGORY_SYNCHRONIZATION), ==, 0);
  g_assert_cmpint(sts_time_sums_stalled(&after), ==, sts_time_sums_stalled(&before));
}

static void assert_same_summaries(const StsCapture *built, const StsCapture *opened) {
  for (const StsNativeGroup *group = sts_native_tables; group->name; group++)
    for (const StsNativeSummary *summary = group->summaries; summary && summary->name; summary++)
      assert_same_summary(built, opened, group, summary);
}

/* Those that it has under names which are no longer read are built again. */
static void test_version_1_summaries(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/store/version-1-summaries.stallscope.xz");
  g_autoptr(StsCapture) original = load_many_trace_events();

  g_assert_true(sts_capture_track(capture, 0)->items.table.summaries_borrowed);
  g_assert_false(capture->flows.table.summaries_borrowed);
  g_assert_cmpuint(capture->flows.table.n_rows, ==, original->flows.table.n_rows);
  assert_same_summaries(original, capture);
}

static void test_version_1_blocks(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/store/version-1-blocks.stallscope.xz");
  g_autoptr(StsCapture) without = sts_test_load("tests/store/version-1.stallscope.xz");
  const StsThread *thread = sts_test_thread(capture, "AppMain");

  g_assert_true(thread->runs.table.summaries_borrowed && thread->samples.table.borrowed && capture->overview);
  assert_same_summaries(without, capture);
  assert_same(without, capture);
}

static guint32 get_version(const GByteArray *bytes) {
  return ((const StsNativeHeader *)(gconstpointer)bytes->data)->version;
}

static void assert_switches_lead_to_runs_and_back(const StsCapture *capture) {
  for (guint core = 0; core < capture->cores->len; core++) {
    const StsCpuSlices *slices = &sts_capture_core(capture, core)->slices;
    for (StsElement out = {STS_ELEMENT_SWITCH, core, 0}; out.row < slices->table.n_rows; out.row++) {
      if (!slices->is_switch[out.row])
        continue;
      StsElement run = sts_switch_get_ended_run(capture, out);
      g_assert_true(sts_element_equal(sts_element_switch_out(capture, run.owner, run.row), out));
    }
  }
}

/* Both files hold the same capture, whose lone switches take three rows each in version 1. */
static void test_version_2(void) {
  g_autoptr(StsCapture) text = sts_test_load("tests/data/one-program.ftrace.txt");
  g_autoptr(StsCapture) spelt_out = sts_test_load("tests/store/version-1-one-program.stallscope.xz");
  g_autoptr(StsCapture) stored = sts_test_load("tests/store/version-2.stallscope.xz");
  g_autoptr(GByteArray) first = save(spelt_out, STS_ALL_TIME);
  g_autoptr(GByteArray) second = save(text, STS_ALL_TIME);

  g_assert_cmpuint(get_version(first), ==, 1);
  g_assert_cmpuint(get_version(second), ==, 2);
  g_assert_cmpuint(sts_capture_core(spelt_out, 0)->slices.table.n_rows, ==, 18);
  g_assert_cmpuint(sts_capture_core(stored, 0)->slices.table.n_rows, ==, 12);
  assert_same(text, stored);
  assert_same_lists(spelt_out, stored);
  assert_switches_lead_to_runs_and_back(stored);
  for (StsTime time = text->range.start; time < text->range.end; time += 5 * STS_MICROSECOND) {
    g_autoptr(StsCapture) expected = save_and_open(spelt_out, (StsRange){time, time + 25 * STS_MICROSECOND});
    g_autoptr(StsCapture) found = save_and_open(stored, (StsRange){time, time + 25 * STS_MICROSECOND});
    assert_same(expected, found);
  }
}

/* What a later Stallscope may write without a new version. */
static void test_other_sections_and_terms(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/store/version-1.stallscope.xz");
  g_autoptr(GByteArray) bytes = save(capture, STS_ALL_TIME);
  const StsSection *terms = find_section(bytes, "runs.reason.terms");
  char *mutex = memmem(bytes->data + terms->offset, terms->size, "mutex", 6);
  char *futex = memmem(bytes->data + terms->offset, terms->size, "futex", 6);

  *mutex = 'f';
  *futex = 'z';
  find_section(bytes, "runs.futex")->name[5] = 'X';
  find_section(bytes, "runs.futex.present")->name[5] = 'X';
  mend_checksum(bytes);
  g_autoptr(StsCapture) copy = open_bytes(bytes);
  const char *stalls = sts_test_list(copy, STS_ITEMS_STALLS, "wait_reason function");
  g_assert_nonnull(strstr(stalls, "futex update_player_armor"));
  g_assert_null(strstr(stalls, "|mutex "));
  g_assert_null(sts_test_thread(copy, "AppMain")->runs.futex);
}

static guint count_files_beside(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  guint count = 0;

  while (g_dir_read_name(listing))
    count++;
  return count;
}

static void test_failure_keeps_the_old_file(void) {
  g_autoptr(StsCapture) capture = load_trace_events();
  g_autoptr(GCancellable) cancelled = g_cancellable_new();
  const char *path = sts_test_write("old.stallscope", "old", -1);
  guint n_files = count_files_beside(path);
  g_autoptr(GError) error = NULL;
  g_autofree char *text = NULL;
  struct rlimit limit;

  g_cancellable_cancel(cancelled);
  g_assert_false(sts_save(capture, STS_ALL_TIME, path, cancelled, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  (void)signal(SIGXFSZ, SIG_IGN);
  getrlimit(RLIMIT_FSIZE, &limit);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, limit.rlim_max});
  gboolean saved = sts_save(capture, STS_ALL_TIME, path, NULL, NULL);
  setrlimit(RLIMIT_FSIZE, &limit);
  g_assert_false(saved);
  g_file_get_contents(path, &text, NULL, NULL);
  g_assert_cmpstr(text, ==, "old");
  g_assert_cmpuint(count_files_beside(path), ==, n_files);
  g_assert_false(sts_replace_check_path("/dev/null", NULL));
}

/* The open capture's columns lie in the file that it replaces. */
static void test_save_over_itself(void) {
  g_autoptr(StsCapture) original = load_trace_events();
  g_autoptr(GByteArray) bytes = save(original, STS_ALL_TIME);
  const char *path = sts_test_write("itself.stallscope", bytes->data, bytes->len);
  g_autoptr(StsCapture) capture = sts_load(&(StsLoadOptions){.path = path}, NULL, NULL);

  g_assert_true(sts_save(capture, (StsRange){65000, 95000}, path, NULL, NULL));
  assert_same(original, capture);
  g_autoptr(StsCapture) part = sts_load(&(StsLoadOptions){.path = path}, NULL, NULL);
  g_assert_cmpstr(sts_test_list(part, STS_ITEMS_MARKERS, "name"), ==, "Frame|Done");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/native/every-column-is-saved", test_every_column_is_saved);
  g_test_add_func("/native/round-trip", test_round_trip);
  g_test_add_func("/native/version-1/recording", test_version_1_recording);
  g_test_add_func("/native/version-1/events", test_version_1_events);
  g_test_add_func("/native/version-1/summaries", test_version_1_summaries);
  g_test_add_func("/native/version-1/blocks", test_version_1_blocks);
  g_test_add_func("/native/version-2/as-version-1", test_version_2);
  g_test_add_func("/native/summaries/other-categories", test_sums_of_other_categories);
  g_test_add_func("/native/other-sections-and-terms", test_other_sections_and_terms);
  g_test_add_func("/native/failure-keeps-the-old-file", test_failure_keeps_the_old_file);
  g_test_add_func("/native/save-over-itself", test_save_over_itself);
  return g_test_run();
}
