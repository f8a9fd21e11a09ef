#include <glib/gstdio.h>
#include <sys/resource.h>
#include <zlib.h>

#include "sts-native-layout.h"
#include "sts-replace.h"
#include "sts-save.h"
#include "sts-test.h"

/* What kernels do not record: arguments, thread time, flows, counters and overlapping spans. */
static const char trace_events[] =
    "[{'ph':'M','pid':1,'tid':1,'name':'thread_name','args':{'name':'Main'}},"
    "{'ph':'X','pid':1,'tid':1,'ts':10,'dur':80,'tts':5,'tdur':30,'name':'Frame',"
    " 'args':{'scene':'größe','n':-3,'ratio':0.25}},"
    "{'ph':'X','pid':1,'tid':1,'ts':20,'dur':10,'name':'Post'},"
    "{'ph':'s','pid':1,'tid':1,'ts':25,'id':7,'name':'job','cat':'c'},"
    "{'ph':'X','pid':1,'tid':2,'ts':40,'dur':20,'name':'Work'},"
    "{'ph':'f','bp':'e','pid':1,'tid':2,'ts':45,'id':7,'name':'job','cat':'c'},"
    "{'ph':'i','pid':1,'tid':2,'ts':70,'name':'Done'},"
    "{'ph':'C','pid':1,'tid':1,'ts':15,'name':'heap','args':{'bytes':100}},"
    "{'ph':'C','pid':1,'tid':1,'ts':65,'name':'heap','args':{'bytes':250}}]";

static const char *const samples[] = {
    "tests/store/version-1.stallscope.xz", "tests/data/frames-fp.script.txt.xz",
    "tests/data/overwritten.ftrace.txt.xz", "tests/store/version-1-events.stallscope.xz"};

static StsCapture *load_trace_events(void) {
  g_autofree char *text = g_strdelimit(g_strdup(trace_events), "'", '"');

  return sts_test_load_text(text);
}

static GByteArray *save(const StsCapture *capture, StsRange range) {
  const char *path = sts_test_write("saved.stallscope", "", 0);
  g_autoptr(GError) error = NULL;
  char *bytes;
  gsize size;

  sts_save(capture, range, path, NULL, &error);
  g_assert_no_error(error);
  g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
  return g_byte_array_new_take((guint8 *)bytes, size);
}

/* A capture keeps its file mapped, so each gets one of its own. */
static StsCapture *try_open(const GByteArray *bytes, GError **error) {
  const char *path = sts_test_write("opened.stallscope", bytes->data, bytes->len);
  StsCapture *capture = sts_load(&(StsLoadOptions){.path = path}, NULL, error);

  g_unlink(path);
  return capture;
}

static StsCapture *open_bytes(const GByteArray *bytes) {
  g_autoptr(GError) error = NULL;
  StsCapture *capture = try_open(bytes, &error);

  g_assert_no_error(error);
  return capture;
}

static StsCapture *save_and_open(const StsCapture *capture, StsRange range) {
  g_autoptr(GByteArray) bytes = save(capture, range);

  return open_bytes(bytes);
}

static void assert_refused(const GByteArray *bytes, const char *cause) {
  g_autoptr(GError) error = NULL;

  g_assert_null(try_open(bytes, &error));
  if (!strstr(error->message, cause))
    g_error("“%s” does not say “%s”", error->message, cause);
}

static void mend_checksum(GByteArray *bytes) {
  guint32 checksum = crc32_z(0, bytes->data + sizeof(StsNativeHeader), bytes->len - sizeof(StsNativeHeader));

  memcpy(bytes->data + offsetof(StsNativeHeader, checksum), &checksum, sizeof checksum);
}

static StsSection *find_section(GByteArray *bytes, const char *name) {
  StsSection *section = (gpointer)(bytes->data + ((StsNativeHeader *)(gpointer)bytes->data)->directory);

  while (!g_str_equal(section->name, name))
    section++;
  return section;
}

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

static void test_refusals(void) {
  g_autoptr(StsCapture) capture = load_trace_events();
  g_autoptr(GByteArray) bytes = save(capture, STS_ALL_TIME);
  guint8 *name = bytes->data + find_section(bytes, "items.name")->offset;

  name[3] = 1;
  assert_refused(bytes, "checksum");
  mend_checksum(bytes);
  assert_refused(bytes, "“items.name”");
  g_byte_array_set_size(bytes, bytes->len - 1);
  assert_refused(bytes, "cut off");
  bytes->data[offsetof(StsNativeHeader, version)] = 3;
  assert_refused(bytes, "version 3 of the Stallscope format");
}

/* Enough of overlapping spans, instants, flows and counter values for every summary to have cells. */
static StsCapture *load_many_trace_events(void) {
  g_autoptr(GString) text = g_string_new("[");

  for (int i = 0; i < 300; i++) {
    int time = 10 * i;
    g_string_append_printf(text,
                           "{'ph':'X','pid':1,'tid':%d,'ts':%d,'dur':%d,'name':'Span'},"
                           "{'ph':'i','pid':1,'tid':1,'ts':%d,'name':'Flag'},"
                           "{'ph':'s','pid':1,'tid':%d,'ts':%d,'id':%d},"
                           "{'ph':'f','pid':1,'tid':%d,'ts':%d,'id':%d},"
                           "{'ph':'C','pid':1,'ts':%d,'name':'heap','args':{'bytes':%d}},",
                           i % 2, time, 5 + i * 37 % 90, time + 3, i % 2, time + 1, i, i % 3 % 2,
                           time + 2 + i * 7 % 50, i, time, i * 53 % 101);
  }
  return sts_test_load_text(g_strdelimit(g_string_append(text, "{}]")->str, "'", '"'));
}

static void assert_same_summary(const StsCapture *built, const StsCapture *mapped,
                                const StsNativeGroup *group, const StsNativeSummary *summary) {
  for (guint32 i = 0; i < sts_native_count(built, group->owner); i++) {
    const StsTable *expected = sts_native_get_table(built, group, i);
    const StsTable *found = sts_native_get_table(mapped, group, i);
    g_assert_false(expected->summaries_borrowed);
    g_assert_cmpmem(*sts_native_get_column(found, summary->offset),
                    sts_native_count_cells(found, summary) * summary->width,
                    *sts_native_get_column(expected, summary->offset),
                    sts_native_count_cells(expected, summary) * summary->width);
  }
}

/* A summary has one right form, so any change is refused: to a byte, to the order, or to the size. */
static void assert_changes_are_refused(const GByteArray *sound, const StsNativeGroup *group, const char *name,
                                       GRand *random) {
  g_autofree char *cause = g_strconcat("“", group->name, ".", NULL);

  for (guint round = 0; round < (g_test_thorough() ? 1000 : 12); round++) {
    g_autoptr(GByteArray) bytes = g_byte_array_append(g_byte_array_new(), sound->data, sound->len);
    StsSection *section = find_section(bytes, name);
    guint32 *words = (gpointer)(bytes->data + section->offset), n_words = section->size / sizeof *words;
    guint32 a = g_rand_int(random) % n_words, b = (a + 1) % n_words, word = words[a];

    if (round == 0) {
      section->size -= sizeof *words;
    } else if (round % 2 == 0 && word != words[b]) {
      words[a] = words[b];
      words[b] = word;
    } else {
      words[a] ^= 1u << g_rand_int(random) % (round % 4 == 1 ? 2 : 32);
    }
    mend_checksum(bytes);
    assert_refused(bytes, cause);
  }
}

static void test_summaries(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  g_autoptr(StsCapture) recording = sts_test_load("tests/store/version-1.stallscope.xz");
  g_autoptr(StsCapture) events = load_many_trace_events();

  for (const StsNativeGroup *group = sts_native_tables; group->name; group++) {
    gboolean is_recorded = group->owner == STS_OWNER_THREAD || group->owner == STS_OWNER_CORE;
    const StsCapture *built = is_recorded ? recording : events;
    g_autoptr(GByteArray) bytes = save(built, STS_ALL_TIME);
    g_autoptr(StsCapture) mapped = open_bytes(bytes);

    for (const StsNativeSummary *summary = group->summaries; summary && summary->name; summary++) {
      g_autofree char *name = g_strconcat(group->name, ".", summary->name, NULL);
      g_assert_cmpuint(find_section(bytes, name)->size, >, 0);
      g_assert_true(sts_native_get_table(mapped, group, 0)->summaries_borrowed);
      assert_same_summary(built, mapped, group, summary);
      assert_changes_are_refused(bytes, group, name, random);
    }
  }
}

/* A small file is checked in one part otherwise. */
static void test_summaries_in_parts(void) {
  g_autofree char *usual = g_strdup(g_getenv("STALLSCOPE_BLOCK_SIZE"));

  g_setenv("STALLSCOPE_BLOCK_SIZE", "256", TRUE);
  test_summaries();
  g_setenv("STALLSCOPE_BLOCK_SIZE", usual ? usual : "", TRUE);
}

static void keep_preview(StsPreview *preview, gpointer place) {
  *(StsPreview **)place = preview;
}

static StsPreview *preview_bytes(const GByteArray *bytes, gboolean is_sound) {
  const char *path = sts_test_write("previewed.stallscope", bytes->data, bytes->len);
  StsPreview *preview = NULL;
  g_autoptr(StsCapture) capture =
      sts_load(&(StsLoadOptions){.path = path, .previewer = {keep_preview, &preview}}, NULL, NULL);

  g_assert_cmpint(capture != NULL, ==, is_sound);
  g_assert_nonnull(preview);
  g_assert_cmpuint(preview->n_lanes, >, 0);
  return preview;
}

static void test_preview(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/store/version-1.stallscope.xz");
  g_autoptr(GByteArray) bytes = save(capture, STS_ALL_TIME);
  g_autoptr(StsPreview) preview = preview_bytes(bytes, TRUE);
  const StsThread *thread = sts_test_thread(capture, preview->lanes[0].name);
  const StsTimeSums *sums = &thread->blocks[thread->runs.table.n_rows / STS_BLOCK_ROWS - 1];
  double executed = 0;

  for (guint column = 0; column < STS_PREVIEW_COLUMNS; column++)
    executed += preview->lanes[0].shares[column][STS_CATEGORY_EXECUTION];
  g_assert_cmpfloat(executed, >, 0);
  g_assert_cmpfloat_with_epsilon(executed / STS_PREVIEW_COLUMNS / STS_PREVIEW_WHOLE,
                                 (double)sums->execution / (double)sts_range_length(capture->range),
                                 1.0 / STS_PREVIEW_WHOLE);
}

/* The preview is made before the file is found out. */
static void test_forged_preview(void) {
  static const char *const names[] = {"runs.block_sums", "runs.block_ends", "runs.start", "overview"};
  g_autoptr(StsCapture) capture = sts_test_load("tests/store/version-1.stallscope.xz");
  g_autoptr(GByteArray) bytes = save(capture, STS_ALL_TIME);
  g_autoptr(GRand) random = g_rand_new_with_seed(7);

  for (gsize round = 0; round < 3 * G_N_ELEMENTS(names); round++) {
    const StsSection *section = find_section(bytes, names[round % G_N_ELEMENTS(names)]);

    for (gsize at = 0; at < section->size; at++)
      bytes->data[section->offset + at] = g_rand_int(random);
    mend_checksum(bytes);
    g_autoptr(StsPreview) preview = preview_bytes(bytes, FALSE);
    for (guint column = 0; column < STS_PREVIEW_COLUMNS; column++) {
      guint total = 0;
      for (guint category = 0; category <= STS_CATEGORY_EXECUTION; category++)
        total += preview->lanes[0].shares[column][category];
      g_assert_cmpuint(total, <=, STS_PREVIEW_WHOLE);
    }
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

static void test_forged_lone_switch(void) {
  enum { LAST_LONE_ROW = 9, NO_SWITCH_ROW = 2 };
  static const guint32 forgeries[][2] = {{LAST_LONE_ROW, 4}, {NO_SWITCH_ROW, 1}};
  g_autoptr(StsCapture) capture = sts_test_load("tests/data/one-program.ftrace.txt");

  for (gsize i = 0; i < G_N_ELEMENTS(forgeries); i++) {
    g_autoptr(GByteArray) bytes = save(capture, STS_ALL_TIME);
    guint32 *runs = (gpointer)(bytes->data + find_section(bytes, "turns.run")->offset);
    runs[forgeries[i][0]] = forgeries[i][1];
    mend_checksum(bytes);
    assert_refused(bytes, "“turns");
  }
}

static void test_wrong_indexes(void) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/store/version-1.stallscope.xz");
  const char *const sections[][2] = {{"thread_samples.row", "“thread_samples”"}, {"overview", "“overview”"}};

  for (gsize i = 0; i < G_N_ELEMENTS(sections); i++) {
    g_autoptr(GByteArray) bytes = save(capture, STS_ALL_TIME);
    bytes->data[find_section(bytes, sections[i][0])->offset + 7] ^= 0x40;
    mend_checksum(bytes);
    assert_refused(bytes, sections[i][1]);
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

/* With a right checksum, so that the damage gets as far as the checks of the content. */
static void mangle(const GByteArray *sound, GRand *random) {
  static const gint64 values[] = {0, 1, 2, -1, -2, -3, 0x7f, 0x80, G_MAXINT32, G_MAXINT64, G_MININT64};
  const StsNativeHeader *header = (gconstpointer)sound->data;
  const StsSection *section = (const StsSection *)(gconstpointer)(sound->data + header->directory) +
                              g_rand_int_range(random, 0, (int)header->n_sections);
  g_autoptr(GByteArray) bytes = g_byte_array_append(g_byte_array_new(), sound->data, sound->len);
  gsize width = 1 << g_rand_int_range(random, 0, 4);
  gsize at = section->size < width || g_rand_int(random) % 8 == 0
                 ? (gsize)((const guint8 *)&section->offset - sound->data) + 8 * g_rand_boolean(random)
                 : section->offset + g_rand_int(random) % (section->size / width) * width;
  g_autoptr(GError) error = NULL;

  if (g_rand_boolean(random))
    memcpy(bytes->data + at, &values[g_rand_int(random) % G_N_ELEMENTS(values)], width);
  else
    bytes->data[at] += g_rand_int_range(random, -8, 9);
  mend_checksum(bytes);
  g_autoptr(StsCapture) capture = try_open(bytes, &error);
  if (!capture) {
    g_assert_error(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED);
    return;
  }
  sts_test_check_capture(capture);
  StsTime middle = capture->range.start + sts_range_length(capture->range) / 2;
  g_byte_array_unref(save(capture, (StsRange){middle, STS_TIME_LIMIT}));
}

static void test_mangled(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  g_autoptr(StsCapture) recording = sts_test_load("tests/store/version-1.stallscope.xz");
  g_autoptr(StsCapture) events = load_trace_events();
  StsTime start = recording->range.start + sts_range_length(recording->range) * 3 / 4;
  g_autoptr(GByteArray) recording_bytes = save(recording, (StsRange){start, start + 30 * STS_MILLISECOND});
  g_autoptr(GByteArray) events_bytes = save(events, STS_ALL_TIME);

  for (guint round = 0; round < (g_test_thorough() ? 20000 : 400); round++)
    mangle(round % 2 ? recording_bytes : events_bytes, random);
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
  g_test_add_func("/native/version-2/forged", test_forged_lone_switch);
  g_test_add_func("/native/summaries/wrong-indexes", test_wrong_indexes);
  g_test_add_func("/native/summaries/mapped-and-checked", test_summaries);
  g_test_add_func("/native/summaries/in-parts", test_summaries_in_parts);
  g_test_add_func("/native/preview/sound", test_preview);
  g_test_add_func("/native/preview/forged", test_forged_preview);
  g_test_add_func("/native/summaries/other-categories", test_sums_of_other_categories);
  g_test_add_func("/native/range/keeps-totals", test_range_keeps_totals);
  g_test_add_func("/native/range/between-slice-and-run", test_range_between_slice_and_run);
  g_test_add_func("/native/range/spans", test_range_of_spans);
  g_test_add_func("/native/refusals", test_refusals);
  g_test_add_func("/native/other-sections-and-terms", test_other_sections_and_terms);
  g_test_add_func("/native/mangled", test_mangled);
  g_test_add_func("/native/whatever-opens-is-saved", test_whatever_opens_is_saved);
  g_test_add_func("/native/failure-keeps-the-old-file", test_failure_keeps_the_old_file);
  g_test_add_func("/native/save-over-itself", test_save_over_itself);
  return g_test_run();
}
