#include "sts-devices.h"

gboolean sts_operation_is_async(const StsCapture *capture, const StsThread *thread, guint32 row) {
  const char *call = sts_capture_string(capture, STS_SPARSE_GET(&thread->file_operations, detail, row));

  return g_str_has_prefix(call, "io_uring ") || g_str_has_prefix(call, "aio ");
}

guint32 sts_thread_find_operation(const StsCapture *capture, const StsThread *thread, StsTime time) {
  const StsItems *operations = &thread->file_operations;
  guint32 first = STS_NO_ROW;

  for (guint32 level = 0; level < operations->n_levels; level++) {
    guint32 at = sts_items_search_level(operations, level, 0, time + 1);
    if (at == operations->level_start[level + 1] || operations->start[operations->by_level[at]] > time)
      continue;
    guint32 row = operations->by_level[at];
    if (!sts_operation_is_async(capture, thread, row))
      return row;
    if (first == STS_NO_ROW || operations->end[row] < operations->end[first])
      first = row;
  }
  return first;
}

StsElement sts_element_file_operation(const StsCapture *capture, StsElement element) {
  StsThreadId thread = sts_element_thread(capture, element);
  StsTime time = sts_element_range(capture, element).start;

  if (!sts_is_thread(thread))
    return STS_NO_ELEMENT;
  const StsThread *owner = sts_capture_thread(capture, thread);
  if (element.kind == STS_ELEMENT_DISK_REQUEST)
    time -= STS_SPARSE_GET(sts_element_items(capture, element), queued, element.row);
  guint32 row = sts_thread_find_operation(capture, owner, time);
  if (row == STS_NO_ROW ||
      (element.kind == STS_ELEMENT_STALL && sts_operation_is_async(capture, owner, row) &&
       owner->runs.category[element.row] != STS_CATEGORY_IO))
    return STS_NO_ELEMENT;
  return (StsElement){STS_ELEMENT_FILE_OPERATION, thread, row};
}

/* The items of @kind that touch @range, ends included. */
static GArray *collect(const StsCapture *capture, StsElementKind kind, StsRange range) {
  GArray *elements = g_array_new(FALSE, FALSE, sizeof(StsElement));

  for (guint32 index = 0; index < capture->tracks->len; index++) {
    const StsTrack *track = sts_capture_track(capture, index);
    const StsItems *items = &track->items;

    for (guint32 level = 0; sts_element_kind_of_track(track) == kind && level < items->n_levels; level++)
      for (guint32 at = sts_items_search_level(items, level, 0, range.start);
           at < items->level_start[level + 1] && items->start[items->by_level[at]] <= range.end; at++)
        g_array_append_vals(elements, &(StsElement){kind, index, items->by_level[at]}, 1);
  }
  return elements;
}

static int compare_starts(gconstpointer a, gconstpointer b, gpointer capture) {
  StsTime first = sts_element_range(capture, *(const StsElement *)a).start;
  StsTime second = sts_element_range(capture, *(const StsElement *)b).start;

  return (first > second) - (first < second);
}

GArray *sts_element_disk_requests(const StsCapture *capture, StsElement operation) {
  GArray *requests = collect(capture, STS_ELEMENT_DISK_REQUEST, sts_element_range(capture, operation));
  guint n_kept = 0;

  for (guint i = 0; i < requests->len; i++) {
    StsElement request = g_array_index(requests, StsElement, i);
    if (sts_element_equal(sts_element_file_operation(capture, request), operation))
      g_array_index(requests, StsElement, n_kept++) = request;
  }
  g_array_sort_with_data(g_array_set_size(requests, n_kept), compare_starts, (gpointer)capture);
  return requests;
}

static gboolean is_own(const StsCapture *capture, StsElement item, const StsThread *thread) {
  StsThreadId issuer = sts_element_thread(capture, item);

  return issuer == thread->channel.index ||
         (item.kind == STS_ELEMENT_GPU_PACKET && sts_is_thread(issuer) && thread->process != STS_NO_PROCESS &&
          sts_capture_thread(capture, issuer)->process == thread->process);
}

StsElement sts_element_awaited(const StsCapture *capture, StsElement stall, StsElementKind kind) {
  const StsThread *thread = sts_capture_thread(capture, stall.owner);
  StsRange wait = sts_thread_stall(thread, stall.row);
  StsElement last = STS_NO_ELEMENT;
  StsTime last_end = wait.start;

  wait.end = sts_thread_ready_from(thread, stall.row, wait);
  g_autoptr(GArray) items = collect(capture, kind, wait);
  for (guint i = 0; i < items->len; i++) {
    StsElement item = g_array_index(items, StsElement, i);
    StsTime end = sts_element_range(capture, item).end;
    if (end > last_end && end <= wait.end && is_own(capture, item, thread)) {
      last = item;
      last_end = end;
    }
  }
  return last;
}

guint sts_element_count_search_steps(const StsCapture *capture) {
  guint64 n_steps = capture->tracks->len;

  for (guint32 index = 0; index < capture->tracks->len; index++) {
    const StsTrack *track = sts_capture_track(capture, index);
    if (sts_element_kinds[sts_element_kind_of_track(track)].is_request)
      n_steps += track->items.n_levels;
  }
  return MIN(n_steps, G_MAXUINT);
}
