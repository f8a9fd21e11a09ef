#include "sts-lost-time.h"

void sts_lost_time_add(GArray *losses, StsRange loss) {
  while (losses->len > 0 && g_array_index(losses, StsRange, losses->len - 1).end >= loss.start) {
    loss.start = MIN(loss.start, g_array_index(losses, StsRange, losses->len - 1).start);
    g_array_set_size(losses, losses->len - 1);
  }
  g_array_append_val(losses, loss);
}

void sts_lost_time_cut_stalls(const GArray *all, StsThread *thread) {
  const StsRange *losses = (const StsRange *)all->data;
  StsRuns *runs = &thread->runs;
  guint next = 0;

  for (guint32 row = 0; row < runs->table.n_rows; row++) {
    StsRange stall = sts_thread_stall(thread, row);
    while (next < all->len && (losses[next].end <= stall.start || sts_range_length(losses[next]) == 0))
      next++;
    if (next == all->len)
      return;
    if (sts_range_overlap(stall, losses[next]) == 0)
      continue;
    if (losses[next].start <= stall.start)
      runs->flags[row] &= ~STS_RUN_STALLS;
    else
      STS_SPARSE_SET(runs, lost, row, stall.end - losses[next].start);
    if (runs->readied[row] >= losses[next].start) {
      runs->readied[row] = STS_NO_TIME;
      runs->readier[row] = STS_NO_THREAD;
      runs->flags[row] &= ~STS_RUN_WOKEN;
      STS_SPARSE_SET(runs, readier_stack, row, STS_NO_STACK);
    }
  }
}
