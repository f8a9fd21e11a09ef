/* Things with a start and an end that may overlap: marker spans, file operations, disk requests
 * and GPU packets. */
#pragma once

#include "sts-arguments.h"
#include "sts-channel.h"
#include "sts-table.h"
#include "sts-time.h"

typedef enum {
  STS_ITEM_OPEN = 1 << 0,    /* its end was not recorded */
  STS_ITEM_FLAG = 1 << 1,    /* a named instant */
  STS_ITEM_MESSAGE = 1 << 2, /* free text at an instant */
  STS_ITEM_WRITE = 1 << 3,
  STS_ITEM_HAS_BYTES = 1 << 4,
  STS_ITEM_HAS_QUEUED = 1 << 5,
  STS_ITEM_HAS_THREAD_TIME = 1 << 6,
  STS_ITEM_DROPPED = 1 << 7, /* sts_items_seal() removes it */
  STS_ITEM_INSTANT = STS_ITEM_FLAG | STS_ITEM_MESSAGE,
} StsItemFlags;

/* Sorted by start, and the longer first where starts are equal. */
typedef struct {
  StsTable table;
  StsTime *start, *end;
  StsStringId *name; /* a marker's or GPU packet's name, or the path of a file operation or disk request */
  guint8 *flags;

  /* Sparse. */
  StsThreadId *issuer; /* of a disk request or GPU packet */
  gint64 *bytes;
  StsTime *queued;     /* how long it waited before its start */
  StsStringId *detail; /* the name of a file operation's call */
  StsArgumentsId *arguments;
  StsTime *cut_off; /* how much of a span lay before the saved range that it is in */
  /* How far its thread's own clock advanced during a marker span. Few reach the high half, at 4.3 s. */
  guint32 *thread_time_low, *thread_time_high;

  /* Each item lies on the first level with room for it, so no two of a level overlap. Instants
   * have the last level to themselves. Level k is by_level[level_start[k] … level_start[k + 1]). */
  guint32 n_levels;
  guint32 *by_level, *level_start;
} StsItems;

void sts_items_init(StsItems *self);
void sts_items_clear(StsItems *self);

guint32 sts_items_add(StsItems *self, StsRange range, StsStringId name, StsItemFlags flags);

/* Sorts @rows by @rising and then by @falling, which may be NULL, and keeps the order of equals. It takes
 * linear time where rows are only near their places, as they are when each span is written at its end. */
void sts_sort_rows(guint32 *rows, gsize n_rows, const gint64 *rising, const gint64 *falling);

/* Drops, sorts and lays out the rows. Indexes from before are void. */
void sts_items_seal(StsItems *self);

/* Whether borrowed levels divide by_level among them, which takes no look at a row. */
gboolean sts_items_check_level_starts(const StsItems *self);

/* Whether borrowed levels are those that sealing lays out. Takes memory only for each level. */
gboolean sts_items_check_levels(const StsItems *self);

/* The row at @position of by_level. It is one of the table's even if the capture is not checked yet. */
static inline guint32 sts_items_row_at(const StsItems *self, guint32 position) {
  return MIN(self->by_level[position], self->table.n_rows - 1);
}

static inline StsRange sts_items_range(const StsItems *self, guint32 row) {
  return (StsRange){self->start[row], self->end[row]};
}

static inline guint64 sts_items_thread_time(const StsItems *self, guint32 row) {
  return (guint64)STS_SPARSE_GET(self, thread_time_high, row) << 32 |
         STS_SPARSE_GET(self, thread_time_low, row);
}

static inline void sts_items_set_thread_time(StsItems *self, guint32 row, guint64 time) {
  STS_SPARSE_SET(self, thread_time_low, row, (guint32)time);
  STS_SPARSE_SET(self, thread_time_high, row, (guint32)(time >> 32));
}

static inline StsDirection sts_items_direction(const StsItems *self, guint32 row) {
  return self->flags[row] & STS_ITEM_WRITE ? STS_DIRECTION_WRITE : STS_DIRECTION_READ;
}

/* A copy is a read and a write over the same time. Whether file operation @row is that write. */
static inline gboolean sts_items_is_copy_target(const StsItems *self, guint32 row) {
  return row > 0 && self->flags[row] & ~self->flags[row - 1] & STS_ITEM_WRITE &&
         sts_range_equal(sts_items_range(self, row), sts_items_range(self, row - 1)) &&
         STS_SPARSE_GET(self, detail, row) == STS_SPARSE_GET(self, detail, row - 1);
}

/* The first position in by_level, from @low on and within @level, of an item that ends at or
 * after @time; else the level's end. */
guint32 sts_items_search_level(const StsItems *self, guint32 level, guint32 low, StsTime time);

/* The first row that ends at or after @time, else the number of rows: where to start looking for a range's.
 */
guint32 sts_items_search(const StsItems *self, StsTime time);

/* The level of @row, and in @position its place in by_level. */
guint32 sts_items_locate(const StsItems *self, guint32 row, guint32 *position);

/* The outermost item that holds @time, or STS_NO_ROW. */
guint32 sts_items_find(const StsItems *self, StsTime time);
