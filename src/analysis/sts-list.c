#include "sts-list.h"

#include <glib/gi18n.h>

#include "sts-advice.h"
#include "sts-labels.h"
#include "sts-order.h"
#include "sts-progress.h"

typedef struct {
  const StsSelection *selection, *context;
  const StsCapture *capture;
  StsIntervalCursor *cursors; /* one a thread, into the context */
  gboolean any_thread;        /* the context is only a range, so things of no thread can meet it */
  GArray *elements;
  StsPass pass; /* over the cores, threads or tracks */
  gboolean is_refused;
} Collector;

static inline void add(Collector *self, StsElementKind kind, guint32 owner, guint32 row) {
  /* What sorting or summing up the list then takes for each row. */
  enum { ROWS_PER_CHECK = 1 << 18, WORKING_SIZE = 56 };
  StsElement element = {kind, owner, row};

  if (self->is_refused)
    return;
  g_array_append_val(self->elements, element);
  if (self->elements->len % ROWS_PER_CHECK == 0)
    self->is_refused = !sts_pass_make_room(&self->pass, self->elements->len, WORKING_SIZE);
}

static inline gboolean meets(Collector *self, StsThreadId thread, StsRange range) {
  if (!sts_is_thread(thread))
    return self->any_thread && sts_range_meets(self->context->range, range);
  return sts_interval_cursor_meets(&self->cursors[thread], range);
}

/* A switch lies on the edge of its threads' runs and stalls, so touching selected time is enough. */
static gboolean side_is_selected(Collector *self, StsElement context_switch, StsSide side, StsTime time) {
  StsElement element = sts_switch_get_side(self->capture, context_switch, side);

  if (!sts_is_thread(element.owner) || !meets(self, element.owner, (StsRange){time - 1, time + 1}))
    return FALSE;
  return (element.kind == STS_ELEMENT_STALL &&
          sts_selection_admits_stall(self->selection, sts_capture_thread(self->capture, element.owner),
                                     element.row)) ||
         sts_selection_admits_execution(self->selection);
}

static void collect_switches(Collector *self) {
  gboolean all = !(sts_filter_get_active(self->selection->filter) & ~STS_FACET_BIT(STS_FACET_CORE));
  StsRange range = self->selection->range;

  for (guint core = 0; core < self->capture->cores->len; core++) {
    const StsTurns *turns = &sts_capture_core(self->capture, core)->turns;

    if (!sts_pass_reach(&self->pass, core) ||
        !sts_filter_admits(self->selection->filter, STS_FACET_CORE, core))
      continue;
    for (guint32 row = sts_times_search(turns->time, 0, turns->table.n_rows, range.start);
         row < turns->table.n_rows && turns->time[row] < range.end; row++) {
      StsElement element = {STS_ELEMENT_SWITCH, core, row};
      if (turns->is_switch[row] && (all || side_is_selected(self, element, STS_SIDE_FROM, turns->time[row]) ||
                                    side_is_selected(self, element, STS_SIDE_TO, turns->time[row])))
        add(self, STS_ELEMENT_SWITCH, core, row);
    }
  }
}

static void collect_stalls(Collector *self, const StsThread *thread) {
  StsThreadId id = thread->channel.index;
  guint32 row, end;

  for (sts_selection_find_runs(self->context, id, &row, &end); row < end; row++)
    if (sts_selection_admits_stall(self->selection, thread, row) &&
        meets(self, id, sts_thread_stall(thread, row)))
      add(self, STS_ELEMENT_STALL, id, row);
}

static void collect_file_operations(Collector *self, const StsThread *thread) {
  const StsItems *items = &thread->file_operations;

  for (guint32 row = sts_items_search(items, self->context->range.start);
       row < items->table.n_rows && items->start[row] < self->context->range.end; row++)
    if (sts_selection_admits_transfer(self->selection, items, row) &&
        meets(self, thread->channel.index, sts_items_range(items, row)))
      add(self, STS_ELEMENT_FILE_OPERATION, thread->channel.index, row);
}

static void collect_from_threads(Collector *self, StsItemType type) {
  for (StsThreadId id = 0; id < self->capture->threads->len && sts_pass_reach(&self->pass, id); id++) {
    const StsThread *thread = sts_capture_thread(self->capture, id);

    if (type == STS_ITEMS_STALLS)
      collect_stalls(self, thread);
    else if (type == STS_ITEMS_FILE_OPERATIONS)
      collect_file_operations(self, thread);
    else if (meets(self, id, thread->lifetime))
      add(self, STS_ELEMENT_THREAD, id, 0);
  }
}

static void collect_from_track(Collector *self, const StsTrack *track, StsElementKind kind) {
  const StsFilter *filter = self->selection->filter;
  const StsItems *items = &track->items;

  for (guint32 row = sts_items_search(items, self->context->range.start);
       row < items->table.n_rows && items->start[row] < self->context->range.end; row++) {
    StsThreadId thread = kind == STS_ELEMENT_MARKER ? track->thread : STS_SPARSE_GET(items, issuer, row);

    if (kind == STS_ELEMENT_MARKER && !sts_filter_admits(filter, STS_FACET_MARKER, items->name[row]))
      continue;
    if (kind == STS_ELEMENT_DISK_REQUEST &&
        (!sts_selection_admits_transfer(self->selection, items, row) ||
         (filter->values[STS_FACET_FILE_IO] && items->name[row] == STS_NO_STRING)))
      continue;
    if (meets(self, thread, sts_items_range(items, row)))
      add(self, kind, track->channel.index, row);
  }
}

static void collect_from_tracks(Collector *self, StsElementKind kind) {
  for (guint i = 0; i < self->capture->tracks->len && sts_pass_reach(&self->pass, i); i++)
    if (sts_element_kind_of_track(sts_capture_track(self->capture, i)) == kind)
      collect_from_track(self, sts_capture_track(self->capture, i), kind);
}

static void collect_samples(Collector *self) {
  const StsSamples *samples = &self->capture->samples;
  StsRange range = self->selection->range;

  for (guint32 row = sts_times_search(samples->time, 0, samples->table.n_rows, range.start);
       row < samples->table.n_rows && samples->time[row] < range.end && sts_pass_tick(&self->pass, row);
       row++)
    if (sts_filter_admits(self->selection->filter, STS_FACET_CORE, samples->core[row]) &&
        sts_selection_admits_stack(self->selection, samples->stack[row]) &&
        meets(self, samples->thread[row], (StsRange){samples->time[row], samples->time[row]}))
      add(self, STS_ELEMENT_SAMPLE, 0, row);
}

StsSelection *sts_list_get_context(StsSelection *selection, StsItemType type) {
  static const StsFacetMask own_facets[STS_ITEMS_THREADS + 1] = {
      [STS_ITEMS_SWITCHES] = STS_STALL_FACETS | STS_FACET_BIT(STS_FACET_CORE),
      [STS_ITEMS_STALLS] = STS_STALL_FACETS,
      [STS_ITEMS_MARKERS] = STS_FACET_BIT(STS_FACET_MARKER),
      [STS_ITEMS_FILE_OPERATIONS] = STS_FILE_FACETS,
      [STS_ITEMS_DISK_REQUESTS] = STS_FILE_FACETS,
      [STS_ITEMS_SAMPLES] = STS_FACET_BIT(STS_FACET_CORE) | STS_FACET_BIT(STS_FACET_FUNCTION),
  };

  return sts_selection_without(selection, own_facets[type]);
}

static guint32 count_steps(const StsCapture *capture, StsItemType type) {
  if (type == STS_ITEMS_SWITCHES)
    return capture->cores->len;
  if (type == STS_ITEMS_SAMPLES)
    return capture->samples.table.n_rows;
  return type == STS_ITEMS_MARKERS || type == STS_ITEMS_DISK_REQUESTS || type == STS_ITEMS_GPU_PACKETS
             ? capture->tracks->len
             : capture->threads->len;
}

GArray *sts_list_collect(StsSelection *selection, StsItemType type, GCancellable *cancellable) {
  g_autoptr(StsSelection) context = sts_list_get_context(selection, type);
  g_autofree StsIntervalCursor *cursors = g_new(StsIntervalCursor, context->time->n_threads);
  Collector collector = {.selection = selection,
                         .context = context,
                         .capture = selection->capture,
                         .cursors = cursors,
                         .any_thread = sts_filter_get_active(context->filter) == 0,
                         .elements = g_array_new(FALSE, FALSE, sizeof(StsElement)),
                         .pass = sts_pass_begin(cancellable, count_steps(selection->capture, type), 0.15)};

  for (StsThreadId thread = 0; thread < context->time->n_threads; thread++)
    cursors[thread] = sts_interval_cursor(context->time, thread);
  if (type == STS_ITEMS_SWITCHES)
    collect_switches(&collector);
  else if (type == STS_ITEMS_SAMPLES)
    collect_samples(&collector);
  else if (type == STS_ITEMS_MARKERS)
    collect_from_tracks(&collector, STS_ELEMENT_MARKER);
  else if (type == STS_ITEMS_DISK_REQUESTS)
    collect_from_tracks(&collector, STS_ELEMENT_DISK_REQUEST);
  else if (type == STS_ITEMS_GPU_PACKETS)
    collect_from_tracks(&collector, STS_ELEMENT_GPU_PACKET);
  else
    collect_from_threads(&collector, type);
  return sts_pass_reach(&collector.pass, 0) ? collector.elements : g_array_set_size(collector.elements, 0);
}

void sts_list_sort_by_time(const StsCapture *capture, GArray *elements) {
  g_autofree StsElement *unsorted = g_memdup2(elements->data, elements->len * sizeof(StsElement));
  g_autofree StsTime *starts = g_new0(StsTime, elements->len);
  StsPass pass = sts_pass_begin(NULL, elements->len, 0.15);

  for (guint i = 0; i < elements->len && sts_pass_tick(&pass, i); i++)
    starts[i] = sts_element_range(capture, unsorted[i]).start;
  g_autofree guint32 *order = sts_order_by_keys(starts, elements->len, FALSE);
  pass = sts_pass_begin(NULL, elements->len, 0.5);
  for (guint i = 0; i < elements->len && sts_pass_tick(&pass, i); i++)
    g_array_index(elements, StsElement, i) = unsorted[order[i]];
}

typedef struct {
  StsSelection *selection;
  const StsField *fields;
  GArray *elements;
} List;

static void list_free(gpointer data) {
  List *list = data;

  sts_selection_unref(list->selection);
  g_array_unref(list->elements);
  g_free(list);
}

static StsValue get_cell(gconstpointer data, guint32 row, guint column) {
  const List *list = data;

  return sts_field_get(&list->fields[column], list->selection,
                       g_array_index(list->elements, StsElement, row));
}

StsSheet *sts_list_new_for_elements(StsSelection *selection, StsItemType type, GArray *elements) {
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(StsSheetColumn));
  List *list = g_new(List, 1);

  *list = (List){sts_selection_ref(selection), sts_fields_get(type), elements};
  for (const StsField *field = list->fields; field->get; field++)
    g_array_append_val(columns, field->column);
  sts_list_sort_by_time(selection->capture, elements);
  return sts_sheet_new(selection->capture, (StsSheetColumn *)columns->data, columns->len, elements->len,
                       get_cell, list, list_free);
}

StsSheet *sts_list_new(StsSelection *selection, StsItemType type, GCancellable *cancellable) {
  return sts_list_new_for_elements(selection, type, sts_list_collect(selection, type, cancellable));
}

StsElement sts_list_get_element(const StsSheet *list, guint32 source_row) {
  g_assert(list->cell == get_cell);

  return g_array_index(((const List *)list->source)->elements, StsElement, source_row);
}

static gboolean has_items_without(StsSelection *selection, StsFacetMask facets, StsItemType type,
                                  GCancellable *cancellable) {
  g_autoptr(StsSelection) wider = sts_selection_without(selection, facets);
  g_autoptr(GArray) elements = sts_list_collect(wider, type, cancellable);

  return elements->len > 0;
}

static const char *explain_unrecorded(const StsCapture *capture, StsItemType type) {
  const StsCounts *counts = &capture->counts;

  if (type == STS_ITEMS_MARKERS && counts->markers == 0)
    return sts_advise(capture, STS_LACK_MARKERS);
  if (type == STS_ITEMS_FILE_OPERATIONS && counts->file_operations == 0)
    return sts_advise(capture, STS_LACK_FILE_OPERATIONS);
  if (type == STS_ITEMS_DISK_REQUESTS && counts->disk_requests == 0)
    return sts_advise(capture, STS_LACK_DISK_REQUESTS);
  if (type == STS_ITEMS_GPU_PACKETS && counts->gpu_packets == 0)
    return sts_advise(capture, STS_LACK_GPU_PACKETS);
  if (type == STS_ITEMS_SAMPLES && counts->samples == 0)
    return sts_advise(capture, STS_LACK_SAMPLES);
  if ((type == STS_ITEMS_SWITCHES || type == STS_ITEMS_STALLS) && counts->context_switches == 0)
    return sts_advise(capture, STS_LACK_SWITCHES);
  if (type == STS_ITEMS_SWITCHES && capture->cores->len == 0)
    return sts_capture_get_tracer(capture) != STS_TRACER_PERF
               ? _("This capture does not say on which core each switch happened, so look at its stalls.")
               : _("This capture does not say on which core each switch happened, so look at its stalls. Record with “perf record --sample-cpu”.");
  return NULL;
}

StsItemType sts_list_find_recorded(const StsCapture *capture) {
  for (StsItemType type = 0; type < STS_N_ITEM_TYPES; type++)
    if (!explain_unrecorded(capture, type))
      return type;
  return STS_ITEMS_SWITCHES;
}

char *sts_list_explain_empty(StsSelection *selection, StsItemType type, GCancellable *cancellable) {
  const char *unrecorded = explain_unrecorded(selection->capture, type);
  StsFacetMask active = sts_filter_get_active(selection->filter);

  if (unrecorded)
    return g_strdup(unrecorded);
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++) {
    if (!(active & STS_FACET_BIT(facet)) ||
        !has_items_without(selection, STS_FACET_BIT(facet), type, cancellable))
      continue;
    g_autofree char *filter = sts_filter_describe(selection->filter, selection->capture, facet);
    if (facet == STS_FACET_CORE && type == STS_ITEMS_STALLS)
      return g_strdup_printf(
          _("The filter “%s” leaves nothing: it selects running time, and a stall is on no core."), filter);
    return g_strdup_printf(_("The filter “%s” leaves nothing."), filter);
  }
  if (active && has_items_without(selection, active, type, cancellable))
    return g_strdup(_("The filters leave nothing, and removing any single one would not be enough."));
  g_autofree char *range = sts_label_range(selection->capture, selection->range);
  return g_strdup_printf(_("The range %s has none."), range);
}
