#include "sts-critical-path.h"

#include "sts-devices.h"

typedef struct {
  const StsCapture *capture;
  StsStepBudget *budget;
  StsChain *chain;
  StsCriticalPath *path;
  guint n_search_steps;
  StsIdMap threads, tracks;
} Builder;

static void reach(StsIdMap *seen, GArray *list, guint32 id) {
  if (sts_id_map_number(seen, id) == list->len)
    g_array_append_val(list, id);
}

static void add_step(GArray *steps, StsRange range, StsElement element) {
  if (sts_range_length(range) > 0)
    g_array_append_vals(steps, &(StsCriticalStep){range, element}, 1);
}

static void on_end(const StsChainEnd *end, gpointer data) {
  Builder *builder = data;
  const StsCapture *capture = builder->capture;
  StsCriticalPath *path = builder->path;
  StsElement item = STS_NO_ELEMENT;

  sts_step_budget_spend(builder->budget, sts_chain_count_waits(builder->chain));
  for (guint i = 0; i < sts_chain_count_waits(builder->chain); i++)
    reach(&builder->threads, path->threads, sts_chain_get_wait(builder->chain, i)->element.owner);
  reach(&builder->threads, path->threads, end->link.element.owner);
  if (end->kind == STS_CAUSE_DISK || end->kind == STS_CAUSE_GPU)
    sts_step_budget_spend(builder->budget, builder->n_search_steps);
  if (end->kind == STS_CAUSE_DISK) {
    StsElement operation = sts_element_file_operation(capture, end->link.element);
    if (operation.kind != STS_ELEMENT_NONE)
      add_step(path->operations, end->range, operation);
    item = sts_element_awaited(capture, end->link.element, STS_ELEMENT_DISK_REQUEST);
  } else if (end->kind == STS_CAUSE_GPU) {
    item = sts_element_awaited(capture, end->link.element, STS_ELEMENT_GPU_PACKET);
  }

  StsRange served = sts_range_intersect(sts_element_range(capture, item), end->range);
  if (sts_range_length(served) == 0) {
    add_step(path->steps, end->range, end->link.element);
    return;
  }
  reach(&builder->tracks, path->tracks, item.owner);
  add_step(path->steps, (StsRange){end->range.start, served.start}, end->link.element);
  add_step(path->steps, served, item);
  add_step(path->steps, (StsRange){served.end, end->range.end}, end->link.element);
}

gboolean sts_element_has_path(const StsCapture *capture, StsElement element) {
  return (element.kind == STS_ELEMENT_STALL || sts_element_is_span(element) ||
          element.kind == STS_ELEMENT_FILE_OPERATION) &&
         sts_range_length(sts_element_range(capture, element)) > 0 &&
         sts_capture_thread(capture, sts_element_thread(capture, element))->runs.table.n_rows > 0;
}

StsCriticalPath *sts_critical_path_new(const StsCapture *capture, StsElement subject,
                                       StsQueryContext *context, GError **error) {
  StsThreadId thread = sts_element_thread(capture, subject);
  StsStepBudget budget = sts_step_budget_begin(context, capture->counts.events);
  g_autoptr(StsChain) chain = sts_chain_new(capture, &budget);
  StsCriticalPath *self = g_atomic_rc_box_new(StsCriticalPath);
  Builder builder = {capture, &budget, chain, self, sts_element_count_search_steps(capture)};

  *self = (StsCriticalPath){
      subject,
      sts_range_intersect(sts_element_range(capture, subject), sts_capture_thread(capture, thread)->lifetime),
      g_array_new(FALSE, FALSE, sizeof(StsCriticalStep)),
      g_array_new(FALSE, FALSE, sizeof(StsCriticalStep)),
      g_array_new(FALSE, FALSE, sizeof(StsThreadId)),
      g_array_new(FALSE, FALSE, sizeof(guint32))};
  sts_chain_walk(chain, thread, self->range, on_end, &builder);
  sts_id_map_clear(&builder.threads);
  sts_id_map_clear(&builder.tracks);
  return sts_query_context_finish(context, self, sts_critical_path_unref, error);
}

StsCriticalPath *sts_critical_path_ref(StsCriticalPath *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  StsCriticalPath *self = data;

  g_array_unref(self->steps);
  g_array_unref(self->operations);
  g_array_unref(self->threads);
  g_array_unref(self->tracks);
}

void sts_critical_path_unref(StsCriticalPath *self) {
  g_atomic_rc_box_release_full(self, clear);
}
