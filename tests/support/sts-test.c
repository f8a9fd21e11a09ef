#include "sts-test.h"

#include <ftw.h>
#include <locale.h>
#include <stdio.h>

static char *home;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  return remove(path);
}

static void remove_home(void) {
  nftw(home, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* G_TEST_OPTION_ISOLATE_DIRS would do, but it leaks by design and leaves child processes out. */
static void isolate_home(void) {
  static const char *const variables[] = {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
                                          "XDG_STATE_HOME"};

  home = g_dir_make_tmp("stallscope-test-XXXXXX", NULL);
  if (!home || atexit(remove_home) != 0)
    g_error("There is no room for a temporary folder");
  g_setenv("HOME", home, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS(variables); i++)
    g_unsetenv(variables[i]);
}

void sts_test_init(int *argc, char ***argv) {
  isolate_home();
  g_unsetenv("DEBUGINFOD_URLS");
  g_setenv("LC_ALL", "C.UTF-8", TRUE);
  (void)setlocale(LC_ALL, "");
  g_test_init(argc, argv, NULL);
}

static const char *keep(char *text) {
  g_test_queue_free(text);
  return text;
}

const char *sts_test_path(const char *relative) {
  return keep(g_build_filename(STS_SOURCE_DIR, relative, NULL));
}

static void write_file(const char *path, const void *bytes, gssize length) {
  g_autoptr(GError) error = NULL;

  /* GLib 2.74 does not truncate a file that it writes in place. */
  (void)remove(path);
  g_file_set_contents_full(path, bytes, length, G_FILE_SET_CONTENTS_NONE, 0600, &error);
  g_assert_no_error(error);
}

/* tests/fuzz/run seeds the fuzzers with what the tests write. */
static void keep_as_seed(const void *bytes, gssize length) {
  const char *folder = g_getenv("STS_TEST_SEEDS");

  if (folder) {
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA1, bytes ? bytes : "", length);
    write_file(keep(g_build_filename(folder, name, NULL)), bytes, length);
  }
}

const char *sts_test_write(const char *name, const void *bytes, gssize length) {
  const char *path = keep(g_build_filename(home, name, NULL));

  write_file(path, bytes, length);
  keep_as_seed(bytes, length);
  return path;
}

GBytes *sts_test_read(const char *relative) {
  g_autoptr(GError) error = NULL;
  g_autoptr(StsSource) source = sts_source_open(sts_test_path(relative), NULL, NULL, NULL, &error);
  GByteArray *bytes = g_byte_array_new();
  const char *block;
  gsize length;

  g_assert_no_error(error);
  while ((block = sts_source_read(source, &length)))
    g_byte_array_append(bytes, (const guint8 *)block, length);
  return g_byte_array_free_to_bytes(bytes);
}

static StsCapture *load_path(const char *path) {
  g_autoptr(GError) error = NULL;
  StsCapture *capture = sts_load(&(StsLoadOptions){.path = path}, NULL, &error);

  g_assert_no_error(error);
  return capture;
}

StsCapture *sts_test_load(const char *relative) {
  return load_path(sts_test_path(relative));
}

StsCapture *sts_test_load_text(const char *text) {
  return load_path(sts_test_write("capture", text, -1));
}

StsCapture *sts_test_try_load(const void *bytes, gssize length, GError **error) {
  return sts_load(&(StsLoadOptions){.path = sts_test_write("capture", bytes, length)}, NULL, error);
}

StsThread *sts_test_thread(const StsCapture *capture, const char *name) {
  StsThread *found = NULL;

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    if (g_str_equal(sts_capture_thread(capture, id)->channel.name, name)) {
      g_assert_null(found);
      found = sts_capture_thread(capture, id);
    }
  }
  if (!found)
    g_error("There is no thread “%s”", name);
  return found;
}

gboolean sts_test_has_warning(const StsCapture *capture, const char *part) {
  for (guint i = 0; i < capture->warnings->len; i++)
    if (strstr(g_ptr_array_index(capture->warnings, i), part))
      return TRUE;
  return FALSE;
}

const char *sts_test_describe_table(const StsResultTable *table, const char *fields) {
  g_auto(GStrv) names = g_strsplit(fields, " ", -1);
  GString *text = g_string_new(NULL);

  for (guint32 row = 0; row < table->n_rows; row++) {
    for (char **name = names; *name; name++) {
      int column = sts_result_table_find_column(table, *name);
      g_assert_cmpint(column, >=, 0);
      StsValue value = sts_result_table_get(table, row, column);

      g_string_append(text, name != names ? " " : row > 0 ? "|" : "");
      if (value.type == STS_VALUE_NULL)
        g_string_append(text, "null");
      sts_value_append_plain(table->capture, value, text);
    }
  }
  return keep(g_string_free(text, FALSE));
}

static StsResultTable *list_all(StsCapture *capture, StsItemType type) {
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);

  return sts_list_new(selection, type, NULL, NULL);
}

const char *sts_test_list(StsCapture *capture, StsItemType type, const char *fields) {
  g_autoptr(StsResultTable) list = list_all(capture, type);

  return sts_test_describe_table(list, fields);
}

static void check_thread(const StsCapture *capture, const StsThread *thread) {
  StsTimeSums sums = sts_thread_sum(thread, STS_ALL_TIME);
  StsTime time = thread->lifetime.start;

  g_assert_cmpint(thread->lifetime.start, >=, capture->range.start);
  g_assert_cmpint(thread->lifetime.end, <=, capture->range.end);
  for (guint32 row = 0; row < thread->runs.table.n_rows; row++) {
    StsRange run = sts_thread_run(thread, row), stall = sts_thread_stall(thread, row);
    g_assert_true(time <= run.start && run.start <= run.end && stall.start <= stall.end);
    time = stall.end;
  }
  g_assert_cmpint(time, <=, thread->lifetime.end);
  g_assert_cmpint(sums.execution + sts_time_sums_stalled(&sums), <=, sts_range_length(thread->lifetime));
}

static void check_list(const StsResultTable *list) {
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint32 row = 0; row < list->n_rows; row++) {
    for (guint column = 0; column < list->columns->len; column++) {
      StsValue value = sts_result_table_get(list, row, column);
      g_assert_true(value.type == STS_VALUE_NULL ||
                    value.type == sts_result_table_column(list, column)->type);
      g_assert_true(value.type != STS_VALUE_DURATION || value.number >= 0);
      if (sts_value_type_is_text(value.type)) {
        sts_value_append_plain(list->capture, value, g_string_truncate(text, 0));
        g_assert_true(g_utf8_validate(text->str, text->len, NULL));
      }
    }
  }
}

void sts_test_check_capture(StsCapture *capture) {
  const StsCounts *counts = &capture->counts;
  const guint64 expected[STS_ITEMS_THREADS + 1] = {[STS_ITEMS_MARKERS] = counts->markers,
                                                   [STS_ITEMS_FILE_OPERATIONS] = counts->file_operations,
                                                   [STS_ITEMS_DISK_REQUESTS] = counts->disk_requests,
                                                   [STS_ITEMS_GPU_PACKETS] = counts->gpu_packets,
                                                   [STS_ITEMS_SAMPLES] = counts->samples,
                                                   [STS_ITEMS_TASKS] =
                                                       sts_element_count(capture, STS_ELEMENT_TASK),
                                                   [STS_ITEMS_THREADS] = capture->threads->len};

  for (StsThreadId id = 0; id < capture->threads->len; id++)
    check_thread(capture, sts_capture_thread(capture, id));
  for (StsItemType type = 0; type <= STS_ITEMS_THREADS; type++) {
    g_autoptr(StsResultTable) list = list_all(capture, type);
    if (type != STS_ITEMS_SWITCHES && type != STS_ITEMS_STALLS)
      g_assert_cmpuint(list->n_rows, ==, expected[type]);
    check_list(list);
  }
}

static void corrupt(GByteArray *bytes, GRand *random) {
  static const guint8 extremes[] = {0, 0x7f, 0x80, 0xff, '0', '9', '\n', ' '};

  for (int n = g_rand_int_range(random, 1, 12); n > 0; n--) {
    /* Half of the hits go near the start, where headers are. */
    guint reach = g_rand_boolean(random) ? bytes->len : MIN(bytes->len, 2048);
    guint at = g_rand_int_range(random, 0, reach), wanted = 1 << g_rand_int_range(random, 0, 4);
    guint8 value =
        g_rand_boolean(random) ? g_rand_int(random) : extremes[g_rand_int(random) % sizeof extremes];
    memset(bytes->data + at, value, MIN(wanted, bytes->len - at));
  }
}

void sts_test_mangle(GBytes *sample, guint32 seed, guint n_rounds) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);

  /* The fuzzer makes its own corrupted copies. */
  if (g_getenv("STS_TEST_SEEDS")) {
    keep_as_seed(g_bytes_get_data(sample, NULL), (gssize)g_bytes_get_size(sample));
    return;
  }
  for (guint round = 0; round < n_rounds; round++) {
    g_autoptr(GByteArray) bytes = g_bytes_unref_to_array(g_bytes_ref(sample));
    g_autoptr(GError) error = NULL;

    if (round % 3 == 0)
      g_byte_array_set_size(bytes, g_rand_int_range(random, 1, bytes->len));
    else
      corrupt(bytes, random);
    g_autoptr(StsCapture) capture = sts_test_try_load(bytes->data, bytes->len, &error);
    if (capture)
      sts_test_check_capture(capture);
    else
      g_assert_true(error && *error->message && g_utf8_validate(error->message, -1, NULL));
  }
}
