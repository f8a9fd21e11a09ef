#include "sts-items.h"

static const StsColumn schema[] = {
    STS_COLUMN(StsItems, start),
    STS_COLUMN(StsItems, end),
    STS_COLUMN(StsItems, name),
    STS_COLUMN(StsItems, flags),
    STS_SPARSE_COLUMN(StsItems, issuer),
    STS_SPARSE_COLUMN(StsItems, bytes),
    STS_SPARSE_COLUMN(StsItems, queued),
    STS_SPARSE_COLUMN(StsItems, detail),
    {0},
};

void sts_items_init(StsItems *self) {
  *self = (StsItems){.table.schema = schema};
}

void sts_items_clear(StsItems *self) {
  sts_table_clear(&self->table);
  g_clear_pointer(&self->by_level, g_free);
  g_clear_pointer(&self->level_start, g_free);
}

guint32 sts_items_add(StsItems *self, StsRange range, StsStringId name, StsItemFlags flags) {
  guint32 row = sts_table_append(&self->table);

  self->start[row] = range.start;
  self->end[row] = range.end;
  self->name[row] = name;
  self->flags[row] = flags;
  return row;
}

static int compare_rows(gconstpointer left, gconstpointer right, gpointer data) {
  const StsItems *self = data;
  guint32 a = *(const guint32 *)left, b = *(const guint32 *)right;

  if (self->start[a] != self->start[b])
    return self->start[a] < self->start[b] ? -1 : 1;
  return (self->end[a] < self->end[b]) - (self->end[a] > self->end[b]);
}

static void drop_and_sort(StsItems *self) {
  g_autoptr(GArray) rows = g_array_sized_new(FALSE, FALSE, sizeof(guint32), self->table.n_rows);
  gboolean sorted = TRUE;

  for (guint32 row = 0, last = STS_NO_ROW; row < self->table.n_rows; row++) {
    if (self->flags[row] & STS_ITEM_DROPPED)
      continue;
    sorted = sorted && (last == STS_NO_ROW || compare_rows(&last, &row, self) <= 0);
    g_array_append_val(rows, row);
    last = row;
  }
  if (!sorted)
    g_array_sort_with_data(rows, compare_rows, self);
  if (!sorted || rows->len < self->table.n_rows)
    sts_table_keep(&self->table, (guint32 *)rows->data, rows->len);
  sts_table_trim(&self->table);
}

/* When each level is next free, as the leaves of a tree of minima, so that finding the first free
 * level stays logarithmic however deep spans nest. */
typedef struct {
  StsTime *nodes;
  gsize n_leaves;
} FreeTimes;

static void add_free_levels(FreeTimes *times) {
  gsize n_leaves = times->n_leaves * 2;
  StsTime *nodes = g_new0(StsTime, 2 * n_leaves);

  memcpy(nodes + n_leaves, times->nodes + times->n_leaves, times->n_leaves * sizeof *nodes);
  for (gsize node = n_leaves - 1; node > 0; node--)
    nodes[node] = MIN(nodes[2 * node], nodes[2 * node + 1]);
  g_free(times->nodes);
  *times = (FreeTimes){nodes, n_leaves};
}

static guint32 take_first_free_level(FreeTimes *times, StsRange range) {
  gsize node = 1;

  if (times->nodes[1] > range.start)
    add_free_levels(times);
  while (node < times->n_leaves)
    node = 2 * node + (times->nodes[2 * node] > range.start);
  guint32 level = node - times->n_leaves;
  times->nodes[node] = range.end;
  for (node /= 2; node > 0; node /= 2)
    times->nodes[node] = MIN(times->nodes[2 * node], times->nodes[2 * node + 1]);
  return level;
}

static void assign_levels(StsItems *self) {
  guint32 n_rows = self->table.n_rows, n_span_levels = 0;
  g_autofree guint32 *levels = g_new(guint32, n_rows);
  FreeTimes times = {g_new0(StsTime, 2), 1};
  gboolean has_instants = FALSE;

  for (guint32 row = 0; row < n_rows; row++) {
    if (self->flags[row] & STS_ITEM_INSTANT) {
      levels[row] = STS_NO_ROW;
      has_instants = TRUE;
    } else {
      levels[row] = take_first_free_level(&times, sts_items_range(self, row));
      n_span_levels = MAX(n_span_levels, levels[row] + 1);
    }
  }
  g_free(times.nodes);

  /* A counting sort. Shifted by one, level_start ends up holding each level's start. */
  self->n_levels = n_span_levels + has_instants;
  self->level_start = g_new0(guint32, (gsize)self->n_levels + 2);
  self->by_level = g_new(guint32, n_rows);
  for (guint32 row = 0; row < n_rows; row++)
    self->level_start[MIN(levels[row], n_span_levels) + 2]++;
  for (guint32 level = 2; level <= self->n_levels; level++)
    self->level_start[level] += self->level_start[level - 1];
  for (guint32 row = 0; row < n_rows; row++)
    self->by_level[self->level_start[MIN(levels[row], n_span_levels) + 1]++] = row;
}

void sts_items_seal(StsItems *self) {
  if (self->table.n_rows == 0)
    return;
  drop_and_sort(self);
  assign_levels(self);
}

guint32 sts_items_search_level(const StsItems *self, guint32 level, guint32 low, StsTime time) {
  guint32 high = self->level_start[level + 1], step = 1;

  low = MAX(low, self->level_start[level]);
  for (; step < high - low && self->end[self->by_level[low + step - 1]] < time; step *= 2)
    low += step;
  high = low + MIN(step, high - low);
  while (low < high) {
    guint32 middle = low + (high - low) / 2;
    if (self->end[self->by_level[middle]] < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

guint32 sts_items_locate(const StsItems *self, guint32 row, guint32 *position) {
  for (guint32 level = 0; level < self->n_levels; level++) {
    guint32 at = sts_items_search_level(self, level, 0, self->end[row]);
    while (at < self->level_start[level + 1] && self->by_level[at] < row)
      at++;
    if (at < self->level_start[level + 1] && self->by_level[at] == row) {
      *position = at;
      return level;
    }
  }
  g_assert_not_reached();
}

guint32 sts_items_find(const StsItems *self, StsTime time) {
  for (guint32 level = 0; level < self->n_levels; level++) {
    guint32 at = sts_items_search_level(self, level, 0, time + 1);
    if (at < self->level_start[level + 1] && self->start[self->by_level[at]] <= time)
      return self->by_level[at];
  }
  return STS_NO_ROW;
}
