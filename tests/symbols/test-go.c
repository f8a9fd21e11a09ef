/* The names, lines and frames in Go's table of functions, and the warning about goroutines. */
#include "sts-go-names.h"
#include "sts-go-table.h"
#include "sts-go.h"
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

/* main.outer lies at 0x1000, and has 24 bytes of frame after its first four of code. From 0x1010 to 0x1020 it
 * has sync.inner inlined, which it calls on line 12. */
#define INLINED_CALL "tests/fuzz/cases/go-table/inlined-call"

static void check_places(const StsGoTable *self, guint64 address, const char *expected) {
  g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(StsSourcePlace));
  g_autoptr(GString) text = g_string_new(NULL);

  sts_go_table_find_places(self, address, places);
  for (guint i = 0; i < places->len; i++) {
    const StsSourcePlace *place = &g_array_index(places, StsSourcePlace, i);
    g_string_append_printf(text, "%s %s:%u;", place->function, place->file ? place->file : "", place->line);
  }
  g_assert_cmpstr(text->str, ==, expected);
}

static void test_places(void) {
  g_autoptr(GBytes) file = sts_test_read(INLINED_CALL);
  gsize size;
  const guint8 *bytes = g_bytes_get_data(file, &size);
  g_autoptr(StsGoTable) whole = sts_go_table_new(&(StsGoModule){bytes, size, 0x1000, bytes, size});
  g_autoptr(StsGoTable) without_calls = sts_go_table_new(&(StsGoModule){bytes, size, 0x1000});

  check_places(whole, 0x1000, "main.outer main.go:11;");
  check_places(whole, 0x101f, "sync.inner mutex.go:40;main.outer main.go:12;");
  check_places(whole, 0x1020, "main.outer main.go:13;");
  check_places(whole, 0x1030, "");
  check_places(without_calls, 0x101f, "main.outer :0;");
}

static void test_frame_sizes(void) {
  enum { RSP = 7, TOP = 0x8000 };
  static const guint64 stack[] = {0x2001, 0, 0, 0x2002};
  g_autoptr(GBytes) file = sts_test_read(INLINED_CALL);
  g_autoptr(StsGoTable) self = sts_go_table_new(
      &(StsGoModule){g_bytes_get_data(file, NULL), g_bytes_get_size(file), 0x1000, .machine = EM_X86_64});
  StsSnapshot snapshot = {STS_MACHINE_X86_64, .stack = (const guint8 *)stack, .stack_size = sizeof stack};

  sts_registers_set(&snapshot.registers, RSP, TOP);
  for (guint has_frame = 0; has_frame <= 1; has_frame++) {
    StsUnwinder unwinder = {&snapshot, snapshot.registers};
    StsUnwindRule *rule = sts_go_table_read_rule(self, 0x1003 + has_frame);
    g_assert_true(sts_unwinder_step(&unwinder, rule));
    g_assert_cmphex(unwinder.registers.pc, ==, 0x2001 + has_frame);
    sts_unwind_rule_free(rule);
  }
}

static void test_standard_library(void) {
  g_assert_true(sts_go_is_standard("net/http.(*conn).serve"));
  g_assert_true(sts_go_is_standard("sync.(*Mutex).Lock"));
  g_assert_true(sts_go_is_standard("slices.Sort[example.org/shop.Items]"));
  g_assert_false(sts_go_is_standard("main.main"));
  g_assert_false(sts_go_is_standard("go.example.org/shop.Open"));
  g_assert_false(sts_go_is_standard("shop/internal/sync.Run"));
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
  g_test_add_func("/go/places", test_places);
  g_test_add_func("/go/frame-sizes", test_frame_sizes);
  g_test_add_func("/go/standard-library", test_standard_library);
  g_test_add_func("/go/warning", test_warning);
  return g_test_run();
}
