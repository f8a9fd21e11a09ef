#include "sts-time-cuts.h"

#include "sts-order.h"

GArray *sts_cut_time(const StsCapture *capture, StsRange range, gsize n_slices) {
  /* A stretch costs two searches on each core. */
  gsize step = n_slices * (capture->cores->len / 64 + 1);
  GArray *edges = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(StsTime)), &range.start, 1);

  for (guint number = 0; number < capture->cores->len; number++) {
    const StsCore *core = sts_capture_core(capture, number);
    guint32 first = sts_core_count_started(core, 0, range.start);

    /* Cores that are equally busy must not all cut at the same time. */
    for (gsize row = first + step - step * number / capture->cores->len,
               end = sts_core_count_started(core, first, range.end);
         row < end; row += step)
      g_array_append_val(edges, core->slices.time[row]);
  }
  g_array_sort(edges, sts_compare_times);
  return g_array_append_val(edges, range.end);
}
