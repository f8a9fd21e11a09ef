/* Random changes to maps that are copies of each other, compared with plain arrays. */
#include "sts-range-map.h"
#include "sts-test.h"

enum { N_MAPS = 4, N_KEYS = 48, N_CHANGES = 5000 };

static void test_against_arrays(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  StsRangeMap maps[N_MAPS] = {0};
  guint64 plain[N_MAPS][N_KEYS] = {0};

  for (guint64 change = 1; change <= N_CHANGES; change++) {
    int one = g_rand_int_range(random, 0, N_MAPS), other = (one + 1) % N_MAPS,
        kind = g_rand_int_range(random, 0, 12);
    int start = g_rand_int_range(random, 0, N_KEYS - 8), end = start + g_rand_int_range(random, 1, 9);

    if (kind == 0) {
      sts_range_map_clear(&maps[one]);
      maps[one] = sts_range_map_copy(&maps[other]);
      memcpy(plain[one], plain[other], sizeof plain[one]);
    } else if (kind < 4) {
      sts_range_map_remove(&maps[one], start, end);
    } else {
      sts_range_map_set(&maps[one], &(StsRangeEntry){start, end, change});
    }
    for (int key = start; kind != 0 && key < end; key++)
      plain[one][key] = kind < 4 ? 0 : change;
    for (int i = 0; i < N_MAPS * N_KEYS; i++) {
      const StsRangeEntry *entry = sts_range_map_find(&maps[i / N_KEYS], i % N_KEYS);
      g_assert_cmpuint(entry ? entry->number : 0, ==, plain[i / N_KEYS][i % N_KEYS]);
    }
  }
  for (int i = 0; i < N_MAPS; i++)
    sts_range_map_clear(&maps[i]);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/range-map/against-arrays", test_against_arrays);
  return g_test_run();
}
