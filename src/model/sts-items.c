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
    STS_SPARSE_COLUMN(StsItems, arguments),
    STS_SPARSE_COLUMN(StsItems, cut_off),
    STS_SPARSE_COLUMN(StsItems, thread_time_low),
    STS_SPARSE_COLUMN(StsItems, thread_time_high),
    {0},
};

void sts_items_init(StsItems *self) {
  *self = (StsItems){.table.schema = schema};
}

void sts_items_clear(StsItems *self) {
  sts_table_clear(&self->table);
  if (self->table.summaries_borrowed)
    return;
  sts_cells_clear(&self->by_level);
  g_clear_pointer(&self->level_start, g_free);
}

guint32 sts_items_add(StsItems *self, StsRange range, StsStringId name, StsItemFlags flags) {
  /* Spans with arguments take the most memory of any event, and leave none to spare. */
  if (G_UNLIKELY(self->table.n_rows == self->table.capacity) && self->arguments)
    sts_table_grow_slowly(&self->table);
  guint32 row = sts_table_append(&self->table);

  self->start[row] = range.start;
  self->end[row] = range.end;
  self->name[row] = name;
  self->flags[row] = flags;
  return row;
}

typedef struct {
  const gint64 *rising, *falling;
} SortKeys;

static inline gboolean precedes(SortKeys keys, guint32 a, guint32 b) {
  if (keys.rising[a] != keys.rising[b])
    return keys.rising[a] < keys.rising[b];
  return keys.falling && keys.falling[a] > keys.falling[b];
}

/* Merges from the back, and touches only the part where the two sorted runs overlap. */
static inline void merge_runs(SortKeys keys, guint32 *rows, gsize middle, gsize end, guint32 *spare) {
  gsize n_spare = 0;

  for (; middle + n_spare < end && precedes(keys, rows[middle + n_spare], rows[middle - 1]); n_spare++)
    spare[n_spare] = rows[middle + n_spare];
  while (n_spare > 0) {
    gsize last = middle + n_spare - 1;
    rows[last] = middle > 0 && precedes(keys, spare[n_spare - 1], rows[middle - 1]) ? rows[--middle]
                                                                                    : spare[--n_spare];
  }
}

static inline void sort_short_run(SortKeys keys, guint32 *rows, gsize n_rows) {
  for (gsize next = 1; next < n_rows; next++) {
    guint32 row = rows[next];
    gsize at = next;
    for (; at > 0 && precedes(keys, row, rows[at - 1]); at--)
      rows[at] = rows[at - 1];
    rows[at] = row;
  }
}

void sts_sort_rows(guint32 *rows, gsize n_rows, const gint64 *rising, const gint64 *falling) {
  enum { SHORT_RUN = 32 };
  sts_autocells guint32 *spare = sts_cells_new(n_rows / 2 + 1, sizeof *spare);

  for (gsize first = 0; first < n_rows; first += SHORT_RUN)
    sort_short_run((SortKeys){rising, falling}, rows + first, MIN(SHORT_RUN, n_rows - first));
  for (gsize width = SHORT_RUN; width < n_rows; width *= 2)
    for (gsize first = 0; first + width < n_rows; first += 2 * width)
      merge_runs((SortKeys){rising, falling}, rows + first, width, MIN(2 * width, n_rows - first), spare);
}

static void drop_and_sort(StsItems *self) {
  sts_autocells guint32 *rows = sts_cells_new(self->table.n_rows, sizeof *rows);
  guint32 n_kept = 0;
  gboolean sorted = TRUE, has_high_half = FALSE;

  sts_table_trim(&self->table);
  for (guint32 row = 0; row < self->table.n_rows; row++) {
    if (self->flags[row] & STS_ITEM_DROPPED)
      continue;
    sorted = sorted && (n_kept == 0 || !precedes((SortKeys){self->start, self->end}, row, rows[n_kept - 1]));
    has_high_half |= STS_SPARSE_GET(self, thread_time_high, row) != 0;
    rows[n_kept++] = row;
  }
  /* Begins and ends needed it for their readings of the clock. */
  if (!has_high_half && !self->table.borrowed)
    sts_cells_clear(&self->thread_time_high);
  if (!sorted)
    sts_sort_rows(rows, n_kept, self->start, self->end);
  if (!sorted || n_kept < self->table.n_rows)
    sts_table_keep(&self->table, rows, n_kept);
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
  sts_autocells guint32 *levels = sts_cells_new(n_rows, sizeof *levels);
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
  self->by_level = sts_cells_new(n_rows, sizeof *self->by_level);
  for (guint32 row = 0; row < n_rows; row++)
    self->level_start[MIN(levels[row], n_span_levels) + 2]++;
  for (guint32 level = 2; level <= self->n_levels; level++)
    self->level_start[level] += self->level_start[level - 1];
  for (guint32 row = 0; row < n_rows; row++)
    self->by_level[self->level_start[MIN(levels[row], n_span_levels) + 1]++] = row;
}

void sts_items_seal(StsItems *self) {
  if (self->table.n_rows == 0 || self->table.summaries_borrowed)
    return;
  drop_and_sort(self);
  assign_levels(self);
}

gboolean sts_items_check_level_starts(const StsItems *self) {
  if (self->table.n_rows == 0)
    return TRUE;
  for (guint32 level = 0; level < self->n_levels; level++)
    if (self->level_start[level] >= self->level_start[level + 1])
      return FALSE;
  return self->level_start[0] == 0 && self->level_start[self->n_levels] == self->table.n_rows;
}

/* Lays the items out again, and expects each at the next place of its level. */
gboolean sts_items_check_levels(const StsItems *self) {
  guint32 n_rows = self->table.n_rows, row = 0;

  if (n_rows == 0)
    return TRUE;
  if (!sts_items_check_level_starts(self) || self->by_level[n_rows - 1] >= n_rows)
    return FALSE;

  guint32 n_span_levels =
      self->n_levels - ((self->flags[self->by_level[n_rows - 1]] & STS_ITEM_INSTANT) != 0);
  g_autofree guint32 *next = g_memdup2(self->level_start, self->n_levels * sizeof *next);
  FreeTimes times = {g_new0(StsTime, 2), 1};

  for (; row < n_rows; row++) {
    gboolean is_instant = (self->flags[row] & STS_ITEM_INSTANT) != 0;
    guint32 level = is_instant ? n_span_levels : take_first_free_level(&times, sts_items_range(self, row));
    if (level >= (is_instant ? self->n_levels : n_span_levels) ||
        next[level] == self->level_start[level + 1] || self->by_level[next[level]++] != row)
      break;
  }
  g_free(times.nodes);
  return row == n_rows;
}

guint32 sts_items_search_level(const StsItems *self, guint32 level, guint32 low, StsTime time) {
  return sts_times_find_near(self->end, self->table.n_rows, self->by_level,
                             MAX(low, self->level_start[level]), self->level_start[level + 1], 1,
                             (StsRange){time, time});
}

guint32 sts_items_search(const StsItems *self, StsTime time) {
  guint32 first = self->table.n_rows;

  for (guint32 level = 0; level < self->n_levels && first > 0; level++) {
    guint32 at = sts_items_search_level(self, level, 0, time);
    if (at < self->level_start[level + 1])
      first = MIN(first, self->by_level[at]);
  }
  return first;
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
    if (at < self->level_start[level + 1] && self->start[sts_items_row_at(self, at)] <= time)
      return sts_items_row_at(self, at);
  }
  return STS_NO_ROW;
}
