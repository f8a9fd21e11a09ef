#include "sts-thread-map.h"

enum { MAX_STRETCHES = 64 };

typedef struct {
  const StsMapMerge *how;
  gpointer data;
  StsThreadId first[MAX_STRETCHES + 1]; /* of each stretch of threads */
  guint n_stretches;
} Map;

static guint64 weigh(const StsThreadWork *work, StsThreadId id) {
  const StsThread *thread = sts_capture_thread(work->capture, id);

  if ((work->is_wanted && !work->is_wanted[id]) ||
      (work->time && work->time->first[id] == work->time->first[id + 1]))
    return 0;
  return (guint64)thread->runs.table.n_rows + thread->file_operations.table.n_rows + 1;
}

static void cut_stretches(Map *self, const StsThreadWork *work) {
  guint32 n_threads = work->capture->threads->len;
  guint64 total = 0, in_stretch = 0;

  for (StsThreadId id = 0; id < n_threads; id++)
    total += weigh(work, id);
  for (StsThreadId id = 0; id + 1 < n_threads; id++) {
    in_stretch += weigh(work, id);
    if (in_stretch > total / MAX_STRETCHES) {
      self->first[++self->n_stretches] = id + 1;
      in_stretch = 0;
    }
  }
  self->first[++self->n_stretches] = n_threads;
}

static void map_stretches(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Map *self = data;

  self->how->map(part, self->first[first], self->first[end], self->data);
}

static void merge_stretches(gpointer part, gpointer data) {
  const Map *self = data;

  if (self->how->merge)
    self->how->merge(part, self->data);
}

void sts_map_threads(StsThreadWork work, StsQueryContext *context, double share, const StsMapMerge *how,
                     gpointer data) {
  Map self = {how, data};

  cut_stretches(&self, &work);
  sts_query_context_map(context, self.n_stretches, work.n_events, share,
                        &(StsMapMerge){how->part_size, map_stretches, merge_stretches}, &self);
}
