/* Tells how much of a recording's stacks the recorder has thinned out. */
#include <glib/gi18n.h>

#include "sts-classify.h"

void sts_classify_borrowed_stacks(StsCapture *capture) {
  double whole = 0, borrowed = 0;
  gulong n_borrowed = 0;
  gboolean may_have_any = FALSE;

  for (StsThreadId id = 0; id < capture->threads->len; id++)
    may_have_any |= sts_capture_thread(capture, id)->runs.inferred != NULL;
  for (StsThreadId id = 0; may_have_any && id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    for (guint32 row = 0; thread->runs.stack && row < thread->runs.table.n_rows; row++) {
      double length = (double)sts_range_length(sts_thread_stall(thread, row));
      gboolean borrows = (STS_SPARSE_GET(&thread->runs, inferred, row) & STS_INFERRED_STACK) != 0;

      whole += length;
      borrowed += borrows ? length : 0;
      n_borrowed += borrows;
    }
  }
  if (n_borrowed == 0)
    return;
  g_ptr_array_add(
      capture->warnings,
      g_strdup_printf(
          ngettext(
              "In a storm of short waits, %lu stall (%.0f%% of the stalled time) was given the stack of "
              "a like one. Times are exact, and totals by stack are estimates for that part; "
              "--all-stacks takes every stack.",
              "In a storm of short waits, %lu stalls (%.0f%% of the stalled time) were given the stacks of "
              "like ones. Times are exact, and totals by stack are estimates for that part; "
              "--all-stacks takes every stack.",
              n_borrowed),
          n_borrowed, 100 * borrowed / MAX(whole, 1)));
}
