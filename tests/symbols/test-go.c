/* The names in Go's table of functions, and the warning about goroutines. */
#include "sts-go-names.h"
#include "sts-test.h"

/* Two functions, from 0x1000 to 0x1020 and on to 0x1050, in the layout of Go 1.20. */
static const struct {
  guint32 magic;
  guint8 padding[2], quantum, pointer_size;
  guint64 n_functions, n_files, text, names_at, unused[3], index_at;
  char names[32];
  guint32 index[5], records[4];
} table = {0xfffffff1,
           {0},
           1,
           8,
           2,
           0,
           0x1000,
           72,
           {0},
           104,
           "main.main\0runtime.futex",
           {0, 20, 0x20, 28, 0x50},
           {0, 0, 0x20, 10}};

static void test_names(void) {
  g_autoptr(StsNameTable) names = sts_name_table_new();

  g_assert_true(sts_go_names_read((const guint8 *)&table, sizeof table, 0, names));
  g_assert_cmpstr(sts_name_table_find(names, 0x101f), ==, "main.main");
  g_assert_cmpstr(sts_name_table_find(names, 0x1020), ==, "runtime.futex");
  g_assert_null(sts_name_table_find(names, 0x1050));
}

static void test_among_other_data(void) {
  g_autoptr(StsNameTable) names = sts_name_table_new();
  guint8 section[32 + sizeof table] = {0xf1, 0xff, 0xff, 0xff, 0xff};

  memcpy(section + 32, &table, sizeof table);
  g_assert_true(sts_go_names_read(section, sizeof section, 0, names));
  g_assert_cmpstr(sts_name_table_find(names, 0x1000), ==, "main.main");
}

static void test_damaged(void) {
  for (gsize at = 0; at < sizeof table; at++) {
    g_autoptr(StsNameTable) names = sts_name_table_new();
    g_autofree guint8 *changed = g_memdup2(&table, sizeof table), *cut = g_memdup2(&table, at);

    changed[at] ^= 0xc1;
    gboolean has_names = sts_go_names_read(changed, sizeof table, 0, names);
    has_names |= sts_go_names_read(cut, at, 0, names);
    g_assert_cmpint(has_names, !=, sts_name_table_is_empty(names));
  }
}

static void check_warning(const char *function, gboolean is_expected) {
  g_autofree char *text = g_strdup_printf(
      "app 7/7 [000] 1.000001: 1 cpu-clock:\n\t10 work (/bin/app)\n\t20 %s (/bin/app)\n\n", function);
  g_autoptr(StsCapture) capture = sts_test_load_text(text);

  g_assert_cmpint(capture->has_goroutines, ==, is_expected);
  g_assert_cmpint(sts_test_has_warning(capture, "goroutine"), ==, is_expected);
}

static void test_warning(void) {
  check_warning("runtime.goexit.abi0", TRUE);
  check_warning("runtime_start", FALSE);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/go/names", test_names);
  g_test_add_func("/go/among-other-data", test_among_other_data);
  g_test_add_func("/go/damaged", test_damaged);
  g_test_add_func("/go/warning", test_warning);
  return g_test_run();
}
