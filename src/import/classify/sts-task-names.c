#include "sts-task-names.h"

enum { MIN_SAMPLES = 3, MIN_PERCENT = 80 };

/* A stack, and the time that it stands for. */
typedef struct {
  StsStackId stack;
  StsTime time;
} Sighting;

/* Of one function, in the task that is being named. */
typedef struct {
  StsTime time;
  guint32 last_sighting; /* its place plus one, so that a function that calls itself counts once */
  gboolean is_loops;
} Share;

struct _StsTaskNamer {
  const StsCapture *capture;
  GArray *sightings;
  Share *shares;        /* for each string; zeroed between tasks */
  gboolean is_glimpsed; /* most of the task is known only from a sample or two */
};

StsTaskNamer *sts_task_namer_new(const StsCapture *capture) {
  return g_memdup2(&(StsTaskNamer){capture, g_array_new(FALSE, FALSE, sizeof(Sighting)),
                                   g_new0(Share, sts_strings_count(capture->strings))},
                   sizeof(StsTaskNamer));
}

void sts_task_namer_free(StsTaskNamer *self) {
  g_array_unref(self->sightings);
  g_free(self->shares);
  g_free(self);
}

/* Returns the time of them all. */
static StsTime collect_sightings(StsTaskNamer *self, const StsThread *thread, guint32 first, guint32 last,
                                 StsRange range) {
  const StsSamples *samples = &self->capture->samples;
  guint32 from = sts_capture_search_samples(self->capture, thread, range.start), to = from;
  StsTime execution = 0, waiting = 0;

  g_array_set_size(self->sightings, 0);
  for (guint32 row = first; row <= last; row++) {
    StsTime stalled = sts_range_overlap(sts_thread_stall(thread, row), range);

    execution += sts_range_length(sts_thread_run(thread, row));
    if (stalled > 0 && thread->runs.state[row] != STS_STATE_RUNNABLE) {
      g_array_append_vals(self->sightings, &(Sighting){thread->runs.stack[row], stalled}, 1);
      waiting += stalled;
    }
  }
  while (to < thread->samples.table.n_rows && samples->time[thread->samples.row[to]] < range.end)
    to++;
  for (guint32 i = from; i < to; i++)
    g_array_append_vals(self->sightings,
                        &(Sighting){samples->stack[thread->samples.row[i]], execution / (to - from)}, 1);
  self->is_glimpsed = to - from < MIN_SAMPLES && execution > waiting;
  return waiting + (to > from ? execution : 0);
}

#define FOR_EACH_FRAME(node, stacks, stack) \
  for (StsStackId node = (stack); (node) != STS_NO_STACK; (node) = (stacks)->parent[node])

static Share *get_share(const StsTaskNamer *self, StsStackId node) {
  return &self->shares[sts_stacks_top(&self->capture->stacks, node)->own_name];
}

/* Of those that hold over @least, a deeper one holds no more than its callers. Where a glimpse falls is
 * chance, so there the outermost is taken. */
static StsStringId find_holder(const StsTaskNamer *self, StsFrameOrigin origin, StsTime least) {
  const StsStacks *stacks = &self->capture->stacks;
  StsStringId best = STS_NO_STRING;

  for (guint i = 0; i < self->sightings->len; i++) {
    FOR_EACH_FRAME(node, stacks, g_array_index(self->sightings, Sighting, i).stack) {
      const StsFrame *frame = sts_stacks_top(stacks, node);
      const Share *share = get_share(self, node);

      if (frame->own_name == STS_NO_STRING || frame->unnamed || frame->origin != origin || share->is_loops ||
          share->time <= least)
        continue;
      if (best == STS_NO_STRING || self->is_glimpsed || share->time < self->shares[best].time)
        best = frame->own_name;
      if (!self->is_glimpsed)
        break;
    }
  }
  return best;
}

StsStringId sts_task_namer_find(StsTaskNamer *self, const StsThread *thread, guint32 first, guint32 last,
                                StsRange range, StsStackId loop) {
  const StsStacks *stacks = &self->capture->stacks;
  StsTime whole = collect_sightings(self, thread, first, last, range);

  if (self->sightings->len == 0)
    return STS_NO_STRING;
  FOR_EACH_FRAME(node, stacks, loop)
  get_share(self, node)->is_loops = TRUE;
  for (guint i = 0; i < self->sightings->len; i++) {
    const Sighting *sighting = &g_array_index(self->sightings, Sighting, i);
    FOR_EACH_FRAME(node, stacks, sighting->stack) {
      Share *share = get_share(self, node);
      share->time += share->last_sighting != i + 1 ? sighting->time : 0;
      share->last_sighting = i + 1;
    }
  }
  StsStringId name = find_holder(self, STS_FRAME_PROGRAM, whole / 100 * MIN_PERCENT);
  if (name == STS_NO_STRING)
    name = find_holder(self, STS_FRAME_LIBRARY, whole / 100 * MIN_PERCENT);

  for (guint i = 0; i <= self->sightings->len; i++)
    FOR_EACH_FRAME(node, stacks,
                   i < self->sightings->len ? g_array_index(self->sightings, Sighting, i).stack : loop)
  *get_share(self, node) = (Share){0};
  return name;
}
