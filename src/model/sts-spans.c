#include "sts-spans.h"

static int compare_starts(gconstpointer left, gconstpointer right) {
  const StsNamedRange *a = left, *b = right;

  return (a->range.start > b->range.start) - (a->range.start < b->range.start);
}

GArray *sts_spans_collect(const StsCapture *capture, const StsThread *thread, StsRange range) {
  GArray *spans = g_array_new(FALSE, FALSE, sizeof(StsNamedRange));
  guint n_tracks_used = 0;
  gboolean has_cut_spans = FALSE;

  for (guint32 i = 0; i < thread->marker_tracks.table.n_rows; i++) {
    const StsItems *items = &sts_capture_track(capture, thread->marker_tracks.row[i])->items;
    guint n_before = spans->len;

    for (guint32 row = sts_items_search(items, range.start);
         row < items->table.n_rows && items->start[row] < range.end; row++) {
      StsNamedRange span = {sts_items_range(items, row), items->name[row]};
      if (items->flags[row] & STS_ITEM_INSTANT || !sts_range_meets(range, span.range))
        continue;
      /* Spans that a saved range has cut keep the order in which they began. */
      span.range.start -= STS_SPARSE_GET(items, cut_off, row);
      has_cut_spans |= span.range.start < items->start[row];
      g_array_append_val(spans, span);
    }
    n_tracks_used += spans->len > n_before;
  }
  if (n_tracks_used > 1 || has_cut_spans)
    g_array_sort(spans, compare_starts);
  for (guint i = 0; has_cut_spans && i < spans->len; i++) {
    StsRange *span = &g_array_index(spans, StsNamedRange, i).range;
    span->start = MAX(span->start, capture->range.start);
  }
  return spans;
}
