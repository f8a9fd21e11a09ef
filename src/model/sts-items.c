#include "sts-items.h"

#include "sts-id-map.h"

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
  g_clear_pointer(&self->by_level, g_free);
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
  g_autofree guint32 *spare = g_new(guint32, n_rows / 2 + 1);

  for (gsize first = 0; first < n_rows; first += SHORT_RUN)
    sort_short_run((SortKeys){rising, falling}, rows + first, MIN(SHORT_RUN, n_rows - first));
  for (gsize width = SHORT_RUN; width < n_rows; width *= 2)
    for (gsize first = 0; first + width < n_rows; first += 2 * width)
      merge_runs((SortKeys){rising, falling}, rows + first, width, MIN(2 * width, n_rows - first), spare);
}

static void drop_and_sort(StsItems *self) {
  g_autofree guint32 *rows = g_new(guint32, self->table.n_rows);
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
    g_clear_pointer(&self->thread_time_high, g_free);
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
  if (self->table.n_rows == 0 || self->table.summaries_borrowed)
    return;
  drop_and_sort(self);
  assign_levels(self);
}

/* Lays the items out again, and expects each at the next place of its level. */
gboolean sts_items_check_levels(const StsItems *self) {
  guint32 n_rows = self->table.n_rows, row = 0;

  if (n_rows == 0)
    return TRUE;
  if (self->level_start[0] != 0 || self->level_start[self->n_levels] != n_rows ||
      self->by_level[n_rows - 1] >= n_rows)
    return FALSE;
  for (guint32 level = 0; level < self->n_levels; level++)
    if (self->level_start[level] >= self->level_start[level + 1])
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

/* A list is a run of pairs and then a 0. A pair is two base-128 numbers: the name's id with the kind of
 * value in its low bits, and the value. That of VALUE_DIGITS is a length, and the text follows. */
enum {
  VALUE_TEXT = 1,
  VALUE_INTEGER,
  VALUE_DIGITS,
  VALUE_BITS = 2,
  N_RECENT_LISTS = 1 << 12,
  SAMPLING_STEP = 17
};

void sts_arguments_init(StsArguments *self) {
  *self = (StsArguments){g_string_new_len("", 1), 1, NULL};
}

void sts_arguments_clear(StsArguments *self) {
  g_string_free(self->bytes, TRUE);
  g_free(self->recents);
}

static inline char *put_number(char *at, guint64 number) {
  for (; number >= 0x80; number >>= 7)
    *at++ = (char)(number | 0x80);
  *at = (char)number;
  return at + 1;
}

static guint64 take_number(const char **at) {
  guint64 number = 0;

  for (guint shift = 0;; shift += 7) {
    guint8 byte = *(*at)++;
    number |= (guint64)(byte & 0x7f) << shift;
    if (byte < 0x80)
      return number;
  }
}

/* Makes room for @size more bytes and a 0, and returns where they go. Left to itself, a GString doubles. */
static inline char *reserve(GString *bytes, gsize size) {
  if (G_UNLIKELY(bytes->len + size >= bytes->allocated_len)) {
    bytes->allocated_len = bytes->len + bytes->len / 8 + size + 1;
    bytes->str = g_realloc(bytes->str, bytes->allocated_len);
  }
  return bytes->str + bytes->len;
}

static inline void end_at(GString *bytes, char *end) {
  bytes->len = end - bytes->str;
  *end = '\0';
}

static inline void put_pair(StsArguments *self, StsStringId name, guint kind, guint64 value) {
  enum { MAX_PAIR_SIZE = 15 };
  char *at = reserve(self->bytes, MAX_PAIR_SIZE);

  end_at(self->bytes, put_number(put_number(at, (guint64)name << VALUE_BITS | kind), value));
}

void sts_arguments_add_text(StsArguments *self, StsStringId name, StsStringId value) {
  put_pair(self, name, VALUE_TEXT, value);
}

void sts_arguments_add_integer(StsArguments *self, StsStringId name, gint64 value) {
  put_pair(self, name, VALUE_INTEGER, value < 0 ? ~((guint64)value << 1) : (guint64)value << 1);
}

void sts_arguments_add_digits(StsArguments *self, StsStringId name, const char *ascii, gsize length) {
  put_pair(self, name, VALUE_DIGITS, length);
  end_at(self->bytes, mempcpy(reserve(self->bytes, length), ascii, length));
}

typedef struct {
  StsStringId name;
  guint kind;
  guint64 value;
} Pair;

static gboolean take_pair(const char **at, Pair *pair) {
  if (**at == 0)
    return FALSE;
  guint64 head = take_number(at);
  *pair = (Pair){head >> VALUE_BITS, head & ((1 << VALUE_BITS) - 1), take_number(at)};
  if (pair->kind == VALUE_DIGITS)
    *at += pair->value;
  return TRUE;
}

void sts_arguments_add_list(StsArguments *self, StsArgumentsId list) {
  const char *start = self->bytes->str + list, *at = start;
  Pair pair;

  while (take_pair(&at, &pair)) {
  }
  gsize length = at - start;
  char *copy = reserve(self->bytes, length);
  end_at(self->bytes, mempcpy(copy, self->bytes->str + list, length));
}

void sts_arguments_drop_list(StsArguments *self) {
  end_at(self->bytes, self->bytes->str + self->list_start);
}

static StsArgumentsId keep_list(StsArguments *self) {
  gsize start = self->list_start;

  end_at(self->bytes, reserve(self->bytes, 1) + 1);
  self->list_start = self->bytes->len;
  return start;
}

StsArgumentsId sts_arguments_end_list(StsArguments *self) {
  gsize start = self->list_start, length = self->bytes->len - start;
  const char *bytes = self->bytes->str;
  guint64 hash = 0;

  if (length == 0 || start > G_MAXUINT32) {
    sts_arguments_drop_list(self);
    return STS_NO_ARGUMENTS;
  }
  /* Where lists hold serial numbers, a few are enough to notice when they start to repeat. */
  if (++self->n_unique > N_RECENT_LISTS && self->n_unique % SAMPLING_STEP != 0)
    return keep_list(self);
  if (!self->recents)
    self->recents = g_new0(guint64, N_RECENT_LISTS);
  for (gsize i = 0; i < length; i++)
    hash = (hash << 7 | hash >> 57) ^ (guint8)bytes[start + i];

  guint32 check = sts_hash_mix(hash);
  guint64 *recent = &self->recents[check % N_RECENT_LISTS];
  /* A GString ends in a 0, as the list will. */
  if (*recent >> 32 == check && memcmp(bytes + (guint32)*recent, bytes + start, length + 1) == 0) {
    sts_arguments_drop_list(self);
    self->n_unique = 0;
  } else {
    *recent = sts_id_pair(check, keep_list(self));
  }
  return (guint32)*recent;
}

void sts_arguments_trim(StsArguments *self) {
  self->bytes->allocated_len = self->bytes->len + 1;
  self->bytes->str = g_realloc(self->bytes->str, self->bytes->allocated_len);
  g_clear_pointer(&self->recents, g_free);
}

static char *format_value(const Pair *pair, const char *pair_end, const StsStrings *strings) {
  if (pair->kind == VALUE_TEXT)
    return g_strdup(sts_strings_get(strings, pair->value));
  if (pair->kind == VALUE_DIGITS)
    return g_strndup(pair_end - pair->value, pair->value);
  return g_strdup_printf("%" G_GINT64_FORMAT,
                         (gint64)(pair->value & 1 ? ~(pair->value >> 1) : pair->value >> 1));
}

static void argument_clear(gpointer argument) {
  g_free(((StsArgument *)argument)->value);
}

GArray *sts_arguments_unpack(const StsArguments *self, const StsStrings *strings, StsArgumentsId list) {
  GArray *arguments = g_array_new(FALSE, TRUE, sizeof(StsArgument));
  g_auto(StsIdMap) places = {0};
  const char *at = self->bytes->str + list;
  Pair pair;

  g_array_set_clear_func(arguments, argument_clear);
  while (take_pair(&at, &pair)) {
    guint32 place = sts_id_map_number(&places, pair.name);
    g_array_set_size(arguments, places.n_used);
    StsArgument *argument = &g_array_index(arguments, StsArgument, place);
    g_free(argument->value);
    *argument = (StsArgument){sts_strings_get(strings, pair.name), format_value(&pair, at, strings)};
  }
  return arguments;
}
