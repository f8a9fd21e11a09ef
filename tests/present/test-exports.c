/* Result tables as CSV and JSON. */
#include "sts-csv.h"
#include "sts-json.h"
#include "sts-test.h"

/* @cells are row by row, and must outlive the table. */
typedef struct {
  const StsValue *cells;
  guint n_columns;
} Grid;

static StsValue get_cell(gconstpointer source, guint32 row, guint column) {
  const Grid *grid = source;

  return grid->cells[row * grid->n_columns + column];
}

static StsResultTable *make_table(const StsResultColumn *columns, guint n_columns, const StsValue *cells,
                                  guint n_cells) {
  g_autoptr(StsCapture) capture = sts_capture_new();

  return sts_result_table_new(capture, columns, n_columns, n_cells / n_columns, get_cell,
                              g_memdup2(&(Grid){cells, n_columns}, sizeof(Grid)), g_free);
}

#define MAKE_TABLE(columns, cells) make_table(columns, G_N_ELEMENTS(columns), cells, G_N_ELEMENTS(cells))

static void assert_csv(const StsResultTable *table, const char *expected) {
  g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();

  g_assert_true(sts_csv_write(table, stream, NULL, NULL));
  g_assert_true(g_output_stream_write_all(stream, "", 1, NULL, NULL, NULL));
  g_assert_cmpstr(g_memory_output_stream_get_data(G_MEMORY_OUTPUT_STREAM(stream)), ==, expected);
}

static GString *printed;

static void print(void *unused, const char *text, size_t length) {
  g_string_append_len(printed, text, (gssize)length);
}

static void assert_json(const StsResultTable *table, const char *expected) {
  g_autoptr(GString) text = g_string_new(NULL);
  StsJson json;

  printed = text;
  sts_json_init(&json, table->capture, print);
  sts_json_put_table(&json, NULL, table);
  sts_json_clear(&json);
  g_assert_cmpstr(g_strchomp(text->str), ==, expected);
}

static const StsResultColumn name_column[] = {{"name", "Name", STS_VALUE_TEXT}};

static void test_quoting(void) {
  const StsValue cells[] = {sts_value_text("größe"), sts_value_text("a,\"b\""), sts_value_text("a;b"),
                            sts_value_text("a\nb\033")};
  g_autoptr(StsResultTable) table = MAKE_TABLE(name_column, cells);

  assert_csv(table, "name\r\ngröße\r\n\"a,\"\"b\"\"\"\r\n\"a;b\"\r\n\"a\nb\033\"\r\n");
  assert_json(table, "[{\"name\":\"größe\"},{\"name\":\"a,\\\"b\\\"\"},{\"name\":\"a;b\"},"
                     "{\"name\":\"a\\nb\\u001B\"}]");
}

static void test_formulas(void) {
  const StsValue cells[] = {sts_value_text("=1+1"), sts_value_text("  @SUM(A1)"), sts_value_text("-2"),
                            sts_value_text("+a,b"), sts_value_text("a=b")};
  g_autoptr(StsResultTable) table = MAKE_TABLE(name_column, cells);

  assert_csv(table, "name\r\n'=1+1\r\n'  @SUM(A1)\r\n'-2\r\n\"'+a,b\"\r\na=b\r\n");
}

/* The time is one that a double cannot hold. */
static void test_numbers(void) {
  static const StsResultColumn columns[] = {
      {"time_ns", "Time", STS_VALUE_TIME},   {"change_ns", "Change", STS_VALUE_DURATION},
      {NULL, "For People", STS_VALUE_COUNT}, {"percent", NULL, STS_VALUE_PERCENT},
      {"open", "Open", STS_VALUE_BOOLEAN},   {"bytes", "Bytes", STS_VALUE_BYTES}};
  const StsValue cells[] = {sts_value(STS_VALUE_TIME, 9007199254740993),
                            sts_value(STS_VALUE_DURATION, -5),
                            sts_value(STS_VALUE_COUNT, 3),
                            sts_value_percent(12.5),
                            sts_value(STS_VALUE_BOOLEAN, FALSE),
                            STS_NULL_VALUE};
  g_autoptr(StsResultTable) table = MAKE_TABLE(columns, cells);

  assert_csv(table, "time_ns,change_ns,percent,open,bytes\r\n9007199254740993,-5,12.500000,false,\r\n");
  assert_json(table, "[{\"time_ns\":9007199254740993,\"change_ns\":-5,\"percent\":12.500000,\"open\":false,"
                     "\"bytes\":null}]");
}

static void test_inner_objects(void) {
  static const StsResultColumn columns[] = {{"from.", NULL, STS_VALUE_BOOLEAN},
                                            {"from.tid", "From", STS_VALUE_ID},
                                            {"to.tid", "To", STS_VALUE_ID},
                                            {"core", "Core", STS_VALUE_ID}};
  const StsValue one = sts_value(STS_VALUE_ID, 1), two = sts_value(STS_VALUE_ID, 2), none = STS_NULL_VALUE;
  const StsValue cells[] = {sts_value(STS_VALUE_BOOLEAN, TRUE), one, two, one, none, none, one, two};
  g_autoptr(StsResultTable) table = MAKE_TABLE(columns, cells);

  assert_csv(table, "from.tid,to.tid,core\r\n1,2,1\r\n,1,2\r\n");
  assert_json(table, "[{\"from\":{\"tid\":1},\"to\":{\"tid\":2},\"core\":1},"
                     "{\"from\":null,\"to\":{\"tid\":1},\"core\":2}]");
}

static void test_sorted(void) {
  static const StsResultColumn columns[] = {{"n", "N", STS_VALUE_COUNT}};
  const StsValue cells[] = {STS_NULL_VALUE, sts_value(STS_VALUE_COUNT, 2), sts_value(STS_VALUE_COUNT, 10)};
  g_autoptr(StsResultTable) table = MAKE_TABLE(columns, cells);
  g_autoptr(StsResultTable) rising = sts_result_table_sort(table, 0, FALSE, NULL, NULL);
  g_autoptr(StsResultTable) falling = sts_result_table_sort(table, 0, TRUE, NULL, NULL);
  g_autoptr(StsResultTable) empty = sts_result_table_head(table, 0);

  assert_csv(rising, "n\r\n2\r\n10\r\n\r\n");
  assert_json(falling, "[{\"n\":10},{\"n\":2},{\"n\":null}]");
  assert_csv(empty, "n\r\n");
  assert_json(empty, "[]");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/exports/quoting", test_quoting);
  g_test_add_func("/exports/formulas", test_formulas);
  g_test_add_func("/exports/numbers", test_numbers);
  g_test_add_func("/exports/inner-objects", test_inner_objects);
  g_test_add_func("/exports/sorted", test_sorted);
  return g_test_run();
}
