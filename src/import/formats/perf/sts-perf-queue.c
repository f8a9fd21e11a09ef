#include "sts-perf-queue.h"

/* The stores are the copies of each of the two rounds, and the file. */
enum { STORE_FILE = 2 };

typedef struct {
  guint64 time;
  guint64 offset : 46; /* of its header, in its store */
  guint64 store : 2;
  guint64 size : 16; /* of its body */
} Entry;

struct _StsPerfQueue {
  StsPerfRecordFunc deliver;
  gpointer data;
  gsize max_round_size;
  gboolean big_endian;

  GArray *entries;
  GByteArray *rounds[2];
  GBytes *file;
  StsText file_bytes;
  gsize round_size;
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
  g_clear_pointer(&self->file, g_bytes_unref);
  g_free(self);
}

void sts_perf_queue_set_file(StsPerfQueue *self, GBytes *file) {
  self->file = g_bytes_ref(file);
  self->file_bytes = sts_text_of_bytes(file);
}

void sts_perf_queue_push(StsPerfQueue *self, guint64 time, const StsPerfRecord *record) {
  const guint8 *header = record->body.at - STS_PERF_HEADER_SIZE;
  gsize offset = GPOINTER_TO_SIZE(header) - GPOINTER_TO_SIZE(self->file_bytes.at);
  Entry entry = {time, offset, STORE_FILE, sts_binary_left(&record->body)};

  if (offset >= sts_text_length(self->file_bytes)) {
    entry.store = self->current;
    entry.offset = self->rounds[self->current]->len;
    g_byte_array_append(self->rounds[self->current], header, record->body.end - header);
  }
  self->round_size += record->body.end - header;
  g_array_append_val(self->entries, entry);
  self->big_endian = record->body.big_endian;
  self->disordered |= time < self->newest;
  self->newest = MAX(self->newest, time);
  if (G_UNLIKELY(self->round_size >= self->max_round_size))
    sts_perf_queue_end_round(self);
}

static guint find_run_end(const Entry *entries, guint start, guint count) {
  guint end = MIN(start + 1, count);

  while (end < count && entries[end - 1].time <= entries[end].time)
    end++;
  return end;
}

/* Merges each pair of neighbouring runs, and returns how many runs that leaves at most. */
static guint merge_runs(const Entry *from, Entry *to, guint count) {
  guint n_runs = 0;

  for (guint start = 0, end; start < count; start = end, n_runs++) {
    guint middle = find_run_end(from, start, count), left = start, right = middle;
    end = find_run_end(from, middle, count);
    while (left < middle || right < end)
      *to++ = from[right == end || (left < middle && from[left].time <= from[right].time) ? left++ : right++];
  }
  return n_runs;
}

/* Each core's records are in order already, so this takes a few passes where a general sort takes twenty. */
static void sort(StsPerfQueue *self) {
  guint count = self->entries->len;
  g_autofree Entry *spare = self->disordered ? g_new(Entry, count) : NULL;
  Entry *from = (Entry *)self->entries->data, *to = spare;

  while (self->disordered) {
    Entry *merged = to;
    self->disordered = merge_runs(from, to, count) > 1;
    to = from;
    from = merged;
  }
  if (spare && from == spare)
    memcpy(self->entries->data, spare, count * sizeof *spare);
}

static void deliver_until(StsPerfQueue *self, guint64 limit) {
  sort(self);
  const Entry *entries = (const Entry *)self->entries->data;
  const guint8 *stores[] = {self->rounds[0]->data, self->rounds[1]->data,
                            (const guint8 *)self->file_bytes.at};
  guint count = 0;

  for (; count < self->entries->len && entries[count].time <= limit; count++) {
    const Entry *entry = &entries[count];
    StsPerfRecord record = sts_perf_record_at(stores[entry->store] + entry->offset,
                                              STS_PERF_HEADER_SIZE + entry->size, self->big_endian);
    self->deliver(&record, self->data);
  }
  if (count > 0)
    g_array_remove_range(self->entries, 0, count);
}

void sts_perf_queue_end_round(StsPerfQueue *self) {
  /* That is all of the last round, so its room is free for the next. */
  deliver_until(self, self->newest_of_last_round);
  self->newest_of_last_round = self->newest;
  self->current ^= 1;
  self->round_size = 0;
  g_byte_array_set_size(self->rounds[self->current], 0);
}

void sts_perf_queue_flush(StsPerfQueue *self) {
  deliver_until(self, G_MAXUINT64);
}
