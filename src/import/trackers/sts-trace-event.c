#include "sts-trace-event.h"

guint32 *sts_order_by_time(const StsTime *times, guint32 n_rows) {
  guint32 n_sorted = 1;

  while (n_sorted < n_rows && times[n_sorted - 1] <= times[n_sorted])
    n_sorted++;
  if (n_sorted >= n_rows)
    return NULL;

  guint32 *rows = g_new(guint32, n_rows);
  for (guint32 row = 0; row < n_rows; row++)
    rows[row] = row;
  sts_sort_rows(rows, n_rows, times, NULL);
  return rows;
}

void sts_sort_by_time(StsTable *table, const StsTime *times) {
  g_autofree guint32 *rows = sts_order_by_time(times, table->n_rows);

  if (rows)
    sts_table_keep(table, rows, table->n_rows);
}
