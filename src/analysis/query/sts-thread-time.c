#include "sts-thread-time.h"

static const StsColumn schema[] = {
    STS_COLUMN(StsThreadTime, start), STS_COLUMN(StsThreadTime, end), STS_COLUMN(StsThreadTime, before), {0}};

StsThreadTime *sts_thread_time_new(guint32 n_threads) {
  StsThreadTime *self = g_atomic_rc_box_new0(StsThreadTime);

  self->table.schema = schema;
  self->n_threads = n_threads;
  self->first = g_new0(guint32, (gsize)n_threads + 1);
  return self;
}

StsThreadTime *sts_thread_time_ref(StsThreadTime *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  StsThreadTime *self = data;

  sts_table_clear(&self->table);
  g_free(self->first);
}

void sts_thread_time_unref(StsThreadTime *self) {
  g_atomic_rc_box_release_full(self, clear);
}

void sts_thread_time_finish_thread(StsThreadTime *self) {
  g_assert(self->n_finished < self->n_threads);
  self->first[++self->n_finished] = self->table.n_rows;
}

void sts_thread_time_add_common(StsThreadTime *self, const StsThreadTime *a, const StsThreadTime *b,
                                StsThreadId thread) {
  guint32 i = a->first[thread], j = b->first[thread];

  while (i < a->first[thread + 1] && j < b->first[thread + 1]) {
    sts_thread_time_add(self, (StsRange){MAX(a->start[i], b->start[j]), MIN(a->end[i], b->end[j])});
    if (a->end[i] < b->end[j])
      i++;
    else
      j++;
  }
}

void sts_thread_time_append(StsThreadTime *self, const StsThreadTime *more) {
  guint32 first = self->table.n_rows;
  gsize size = more->table.n_rows * sizeof(StsTime);

  g_assert(more->n_finished <= self->n_threads - self->n_finished);
  sts_table_reserve(&self->table, more->table.n_rows);
  if (size > 0) {
    memcpy(self->start + first, more->start, size);
    memcpy(self->end + first, more->end, size);
    memcpy(self->before + first, more->before, size);
  }
  self->table.n_rows += more->table.n_rows;
  for (StsThreadId thread = 1; thread <= more->n_finished; thread++)
    self->first[++self->n_finished] = first + more->first[thread];
}

StsRange sts_thread_time_extent(const StsThreadTime *self, StsThreadId thread) {
  guint32 first = self->first[thread], end = self->first[thread + 1];

  return first < end ? (StsRange){self->start[first], self->end[end - 1]} : (StsRange){0, 0};
}
