/* Damaged and forged native files are refused. */
#include "native-bytes.h"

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

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/native/version-2/forged", test_forged_lone_switch);
  g_test_add_func("/native/summaries/wrong-indexes", test_wrong_indexes);
  g_test_add_func("/native/summaries/mapped-and-checked", test_summaries);
  g_test_add_func("/native/summaries/in-parts", test_summaries_in_parts);
  g_test_add_func("/native/refusals", test_refusals);
  g_test_add_func("/native/mangled", test_mangled);
  return g_test_run();
}
