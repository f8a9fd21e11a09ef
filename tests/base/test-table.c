/* A table that grows, is trimmed and reordered, across the size at which its columns part. */
#include "sts-table.h"
#include "sts-test.h"

typedef struct {
  StsTable table;
  guint16 *rare;
  guint8 *narrow;
  guint64 *wide;
  guint32 *number;
} Rows;

static const StsColumn schema[] = {STS_SPARSE_COLUMN(Rows, rare),
                                   STS_COLUMN(Rows, narrow),
                                   STS_COLUMN(Rows, wide),
                                   STS_COLUMN(Rows, number),
                                   {0}};

static guint16 get_rare(guint32 number) {
  return number % 7 == 6 ? number : 0;
}

static void append(Rows *self, GArray *plain, guint32 number) {
  guint32 row = sts_table_append(&self->table);

  self->narrow[row] = number;
  self->wide[row] = ~(guint64)number;
  self->number[row] = number;
  if (get_rare(number) != 0)
    STS_SPARSE_SET(self, rare, row, get_rare(number));
  g_array_append_val(plain, number);
}

static void keep_some(Rows *self, GArray *plain, GRand *random) {
  guint32 n_kept = g_rand_int_range(random, 0, (int)plain->len + 1);
  g_autofree guint32 *rows = g_new(guint32, n_kept);
  g_autoptr(GArray) before = g_array_copy(plain);

  g_array_set_size(plain, n_kept);
  for (guint32 i = 0; i < n_kept; i++) {
    rows[i] = g_rand_int_range(random, 0, (int)before->len);
    g_array_index(plain, guint32, i) = g_array_index(before, guint32, rows[i]);
  }
  sts_table_keep(&self->table, rows, n_kept);
}

static void assert_holds(const Rows *self, const GArray *plain) {
  g_assert_cmpuint(self->table.n_rows, ==, plain->len);
  for (guint32 row = 0; row < plain->len; row++) {
    guint32 number = g_array_index(plain, guint32, row);
    g_assert_cmpuint(self->number[row], ==, number);
    g_assert_cmpuint(self->narrow[row], ==, (guint8)number);
    g_assert_cmpuint(self->wide[row], ==, ~(guint64)number);
    g_assert_cmpuint(STS_SPARSE_GET(self, rare, row), ==, get_rare(number));
  }
}

static void test_against_array(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(GArray) plain = g_array_new(FALSE, FALSE, sizeof(guint32));
  Rows rows = {.table.schema = schema};

  for (guint round = 0; round < 300; round++) {
    for (int left = g_rand_int_range(random, 0, 2 << round % 11); left > 0; left--)
      append(&rows, plain, g_rand_int(random));
    assert_holds(&rows, plain);
    if (g_rand_boolean(random))
      sts_table_trim(&rows.table);
    else
      keep_some(&rows, plain, random);
    assert_holds(&rows, plain);
  }
  sts_table_clear(&rows.table);
  g_assert_null(rows.wide);
  g_assert_null(rows.rare);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/table/against-array", test_against_array);
  return g_test_run();
}
