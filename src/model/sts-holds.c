#include "sts-holds.h"

#include "sts-id-map.h"

static gboolean has_edge_from(const StsEdges *edges, guint32 row, StsRange range) {
  return row < edges->table.n_rows && edges->start[row] < range.end && range.start < range.end;
}

static StsRange get_piece(const StsEdges *edges, guint32 row, StsRange range) {
  return sts_range_intersect(range, (StsRange){edges->start[row], edges->end[row]});
}

static int compare_holds(gconstpointer left, gconstpointer right) {
  const StsHold *a = left, *b = right;

  return (a->time < b->time) - (a->time > b->time);
}

GArray *sts_thread_list_holds(const StsThread *thread, StsRange range) {
  const StsEdges *edges = &thread->edges;
  GArray *holds = g_array_new(FALSE, FALSE, sizeof(StsHold));
  g_auto(StsIdMap) places = {0};

  for (guint32 row = sts_edges_search(edges, range.start); has_edge_from(edges, row, range); row++) {
    if (edges->holder[row] == STS_NO_THREAD)
      continue;
    StsRange piece = get_piece(edges, row, range);
    guint32 place = sts_id_map_number(&places, sts_id_pair(edges->holder[row], edges->resource[row]));
    if (place == holds->len)
      g_array_append_vals(holds, &(StsHold){edges->holder[row], edges->resource[row]}, 1);

    StsHold *hold = &g_array_index(holds, StsHold, place);
    hold->time += sts_range_length(piece);
    hold->is_inferred |= edges->is_inferred[row] != 0;
    if (sts_range_length(piece) > sts_range_length(hold->longest))
      hold->longest = piece;
  }
  g_array_sort(holds, compare_holds);
  return holds;
}

StsHold sts_thread_find_main_hold(const StsThread *thread, guint32 row) {
  g_autoptr(GArray) holds = sts_runs_have_wait_flag(&thread->runs, row, STS_WAIT_HAS_EDGES)
                                ? sts_thread_list_holds(thread, sts_thread_waiting(thread, row))
                                : NULL;

  return holds && holds->len > 0 ? g_array_index(holds, StsHold, 0) : (StsHold){STS_NO_THREAD};
}

gboolean sts_thread_wait_is_inferred(const StsCapture *capture, const StsThread *thread, guint32 row) {
  const StsEdges *edges = &thread->edges;
  StsRange waiting = sts_thread_waiting(thread, row);
  StsTime known = 0;

  for (guint32 edge = sts_edges_search(edges, waiting.start); has_edge_from(edges, edge, waiting); edge++) {
    if (edges->is_inferred[edge])
      return TRUE;
    known += edges->holder[edge] != STS_NO_THREAD ? sts_range_length(get_piece(edges, edge, waiting)) : 0;
  }
  return known < sts_range_length(waiting) &&
         sts_wait_kind_is_lock(sts_runs_get_wait(capture, &thread->runs, row).kind);
}
