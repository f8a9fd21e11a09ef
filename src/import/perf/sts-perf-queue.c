#include "sts-perf-queue.h"

typedef struct {
  guint64 time;
  guint32 offset; /* of its body, in its round */
  guint16 size, misc;
  guint8 type, round;
} Entry;

struct _StsPerfQueue {
  StsPerfRecordFunc deliver;
  gpointer data;
  gsize max_round_size;
  gboolean big_endian;

  GArray *entries;
  GByteArray *rounds[2];
  guint8 current;
  guint64 newest, newest_of_last_round;
  gboolean disordered;
};

StsPerfQueue *sts_perf_queue_new(gsize max_round_size, StsPerfRecordFunc deliver, gpointer data) {
  StsPerfQueue *self = g_new(StsPerfQueue, 1);

  *self = (StsPerfQueue){deliver, data, max_round_size, .entries = g_array_new(FALSE, FALSE, sizeof(Entry)),
                         .rounds = {g_byte_array_sized_new(1), g_byte_array_sized_new(1)}};
  return self;
}

void sts_perf_queue_free(StsPerfQueue *self) {
  g_array_unref(self->entries);
  g_byte_array_unref(self->rounds[0]);
  g_byte_array_unref(self->rounds[1]);
  g_free(self);
}

void sts_perf_queue_push(StsPerfQueue *self, guint64 time, const StsPerfRecord *record) {
  GByteArray *round = self->rounds[self->current];
  Entry entry = {time, round->len, sts_binary_left(&record->body), record->misc, record->type, self->current};

  g_byte_array_append(round, record->body.at, entry.size);
  g_array_append_val(self->entries, entry);
  self->big_endian = record->body.big_endian;
  self->disordered |= time < self->newest;
  self->newest = MAX(self->newest, time);
  if (G_UNLIKELY(round->len >= self->max_round_size))
    sts_perf_queue_end_round(self);
}

static int compare_times(gconstpointer left, gconstpointer right) {
  guint64 a = ((const Entry *)left)->time, b = ((const Entry *)right)->time;

  return (a > b) - (a < b);
}

static void deliver_until(StsPerfQueue *self, guint64 limit) {
  const Entry *entries = (const Entry *)self->entries->data;
  guint count = 0;

  if (self->disordered)
    g_array_sort(self->entries, compare_times);
  self->disordered = FALSE;
  for (; count < self->entries->len && entries[count].time <= limit; count++) {
    const Entry *entry = &entries[count];
    const guint8 *body = self->rounds[entry->round]->data + entry->offset;
    self->deliver(&(StsPerfRecord){entry->type, entry->misc, {body, body + entry->size, self->big_endian}},
                  self->data);
  }
  if (count > 0)
    g_array_remove_range(self->entries, 0, count);
}

void sts_perf_queue_end_round(StsPerfQueue *self) {
  /* That is all of the last round, so its room is free for the next. */
  deliver_until(self, self->newest_of_last_round);
  self->newest_of_last_round = self->newest;
  self->current ^= 1;
  g_byte_array_set_size(self->rounds[self->current], 0);
}

void sts_perf_queue_flush(StsPerfQueue *self) {
  deliver_until(self, G_MAXUINT64);
}
