/* Spoils each section of a native file in ways that a fuzzer seldom hits on. Each file must be refused, or
 * get through the whole workout. */
#include "sts-fuzz.h"
#include "sts-native-layout.h"
#include "sts-test.h"

/* Repeats the bytes of @pattern over @length bytes from @offset. */
static void try_pattern(GBytes *sound, gsize offset, gsize length, guint64 pattern) {
  const StsFuzzTarget *target = sts_fuzz_targets;
  gsize size = g_bytes_get_size(sound);
  guint8 *bytes = g_memdup2(g_bytes_get_data(sound, NULL), size);
  g_autoptr(GBytes) spoilt = g_bytes_new_take(bytes, size);

  while (target->run != sts_fuzz_native)
    target++;
  for (gsize i = 0; i < length; i++)
    bytes[offset + i] = pattern >> i % sizeof pattern * 8;
  target->run(target, spoilt);
}

/* Loops are likeliest to pass over the first and the last cell. */
static void test_edges(gconstpointer path) {
  static const guint32 values[] = {G_MAXINT32, 0, 1, 0x10001, 0x80808080, G_MAXUINT32 - 1, G_MAXUINT32};
  gsize n_values = g_test_thorough() ? G_N_ELEMENTS(values) : 1, reach = g_test_thorough() ? 16 : 4;
  g_autoptr(GBytes) sound = sts_test_read(path);
  const StsNativeHeader *header = g_bytes_get_data(sound, NULL);
  const StsSection *sections = G_STRUCT_MEMBER_P(header, header->directory);

  g_assert_cmpuint(header->n_sections, >, 0);
  for (const StsSection *section = sections; section < sections + header->n_sections; section++)
    for (gsize at = 0; at + sizeof *values <= section->size; at += sizeof *values)
      for (gsize i = 0; i < n_values && (at < reach || at + reach >= section->size); i++)
        try_pattern(sound, section->offset + at, sizeof *values, values[i]);
}

#define TWICE(word) ((guint64)(word) << 32 | (word))

/* A column full of what stands for no value passes its own check, but not what other columns say of it. */
static void test_blanks(gconstpointer path) {
  static const guint64 patterns[] = {
      STS_NO_TIME, 0,        TWICE(STS_NO_THREAD), TWICE(STS_IDLE), TWICE(STS_INTERRUPT),
      1,           TWICE(1), TWICE(0x01010101)};
  gsize n_patterns = g_test_thorough() ? G_N_ELEMENTS(patterns) : 3;
  g_autoptr(GBytes) sound = sts_test_read(path);
  const StsNativeHeader *header = g_bytes_get_data(sound, NULL);
  const StsSection *sections = G_STRUCT_MEMBER_P(header, header->directory);

  for (const StsSection *section = sections; section < sections + header->n_sections; section++)
    for (gsize i = 0; i < n_patterns && section->size > 0; i++)
      try_pattern(sound, section->offset, section->size, patterns[i]);
}

int main(int argc, char **argv) {
  const char *recording = "tests/analysis/data/frequent-syncs.faulty.stallscope";
  const char *events = "tests/store/version-1-events.stallscope.xz";

  sts_test_init(&argc, &argv);
  sts_fuzz_is_thorough = TRUE;
  g_test_add_data_func("/fuzz/native-edges/recording", recording, test_edges);
  g_test_add_data_func("/fuzz/native-edges/events", events, test_edges);
  g_test_add_data_func("/fuzz/native-blanks/recording", recording, test_blanks);
  g_test_add_data_func("/fuzz/native-blanks/events", events, test_blanks);
  return g_test_run();
}
