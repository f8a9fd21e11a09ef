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

void sts_thread_time_add(StsThreadTime *self, StsRange range) {
  guint32 row = self->table.n_rows;

  if (range.end <= range.start)
    return;
  if (row > self->first[self->n_finished] && range.start <= self->end[row - 1]) {
    self->end[row - 1] = MAX(self->end[row - 1], range.end);
    return;
  }
  sts_table_append(&self->table);
  self->start[row] = range.start;
  self->end[row] = range.end;
  self->before[row] = row > 0 ? self->before[row - 1] + self->end[row - 1] - self->start[row - 1] : 0;
}

void sts_thread_time_finish_thread(StsThreadTime *self) {
  g_assert(self->n_finished < self->n_threads);
  self->first[++self->n_finished] = self->table.n_rows;
}

StsThreadTime *sts_thread_time_intersect(const StsThreadTime *a, const StsThreadTime *b) {
  StsThreadTime *both = sts_thread_time_new(a->n_threads);

  for (StsThreadId thread = 0; thread < a->n_threads; thread++) {
    guint32 i = a->first[thread], j = b->first[thread];

    while (i < a->first[thread + 1] && j < b->first[thread + 1]) {
      sts_thread_time_add(both, (StsRange){MAX(a->start[i], b->start[j]), MIN(a->end[i], b->end[j])});
      if (a->end[i] < b->end[j])
        i++;
      else
        j++;
    }
    sts_thread_time_finish_thread(both);
  }
  return both;
}

StsRange sts_thread_time_extent(const StsThreadTime *self, StsThreadId thread) {
  guint32 first = self->first[thread], end = self->first[thread + 1];

  return first < end ? (StsRange){self->start[first], self->end[end - 1]} : (StsRange){0, 0};
}
