/* The time in which a ready thread waits for its cgroup's CPU quota, and not for a core. */
#include "sts-wait-passes.h"

static void trace_throttling(StsWaitPasses *self, const StsThrottling *throttling) {
  StsThread *thread = sts_capture_thread(self->capture, throttling->thread);
  StsRange stall = sts_thread_stall(thread, throttling->row);
  StsRange ready = {sts_thread_ready_from(thread, throttling->row, stall), stall.end};

  if (sts_range_overlap(ready, throttling->range) == 0)
    return;
  StsRange held = sts_range_intersect(ready, throttling->range);
  StsResourceId quota = sts_wait_passes_add_resource(self, STS_WAIT_QUOTA, throttling->cgroup);
  sts_edges_add(&thread->edges, held, STS_NO_THREAD, quota, FALSE);
  if (thread->runs.state[throttling->row] != STS_STATE_RUNNABLE ||
      sts_range_length(held) < sts_range_length(ready) / 2)
    return;
  StsResourceId core = sts_wait_passes_add_resource(self, STS_WAIT_CORE, STS_NO_STRING);
  STS_SPARSE_SET(&thread->runs, resource, throttling->row, quota);
  sts_edges_add(&thread->edges, (StsRange){ready.start, held.start}, STS_NO_THREAD, core, FALSE);
  sts_edges_add(&thread->edges, (StsRange){held.end, ready.end}, STS_NO_THREAD, core, FALSE);
}

void sts_trace_quotas(StsWaitPasses *self) {
  const GArray *throttlings = self->told ? sts_wait_tracker_get_throttlings(self->told) : NULL;

  for (guint i = 0; throttlings && i < throttlings->len; i++)
    trace_throttling(self, &g_array_index(throttlings, StsThrottling, i));
}
