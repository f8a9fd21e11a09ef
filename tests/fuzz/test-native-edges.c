/* Spoils the first and the last cell of each section of a native file. Loops are likeliest to pass over
 * those, and a fuzzer seldom hits them. Each file must be refused, or get through the whole workout. */
#include "native/sts-native-layout.h"
#include "sts-fuzz.h"
#include "sts-test.h"

static void try_value(GBytes *sound, gsize offset, guint32 value) {
  const StsFuzzTarget *target = sts_fuzz_targets;
  gsize size = g_bytes_get_size(sound);
  char *bytes = g_memdup2(g_bytes_get_data(sound, NULL), size);
  g_autoptr(GBytes) spoilt = g_bytes_new_take(bytes, size);

  while (target->run != sts_fuzz_native)
    target++;
  memcpy(bytes + offset, &value, sizeof value);
  target->run(target, spoilt);
}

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
        try_value(sound, section->offset + at, values[i]);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  sts_fuzz_is_thorough = TRUE;
  g_test_add_data_func("/fuzz/native-edges/recording", "tests/why/data/page-faults.mended.stallscope",
                       test_edges);
  g_test_add_data_func("/fuzz/native-edges/events", "tests/record/version-1-events.stallscope.xz",
                       test_edges);
  return g_test_run();
}
