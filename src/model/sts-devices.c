#include "sts-devices.h"

StsElement sts_element_file_operation(const StsCapture *capture, StsElement element) {
  StsThreadId thread = sts_element_thread(capture, element);
  StsTime time = sts_element_range(capture, element).start;

  if (!sts_is_thread(thread))
    return STS_NO_ELEMENT;
  const StsItems *operations = &sts_capture_thread(capture, thread)->file_operations;
  if (element.kind == STS_ELEMENT_DISK_REQUEST)
    time -= STS_SPARSE_GET(sts_element_items(capture, element), queued, element.row);
  guint32 row = sts_items_find(operations, time);
  return row == STS_NO_ROW ? STS_NO_ELEMENT : (StsElement){STS_ELEMENT_FILE_OPERATION, thread, row};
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
