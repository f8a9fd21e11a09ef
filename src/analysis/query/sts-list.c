#include "sts-list.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-order.h"

/* What sorting or summing up a list takes for each row. */
enum { WORKING_SIZE = 56 };

typedef struct {
  const StsSelection *selection, *backdrop;
  const StsCapture *capture;
  StsElementKind kind;
  StsSubject subjects;
  StsIntervalCursor *cursors; /* one a thread, into the backdrop; zeroed until it is used */
  gboolean any_thread;        /* the backdrop is only a range, so things of no thread can meet it */
  GArray *elements;
  StsPass pass; /* has no steps, since the map tells the progress */
  gboolean is_refused;
} Collector;

static inline void add(Collector *self, StsElementKind kind, guint32 owner, guint32 row) {
  enum { ROWS_PER_CHECK = 1 << 18 };
  StsElement element = {kind, owner, row};

  if (self->is_refused)
    return;
  g_array_append_val(self->elements, element);
  if (self->elements->len % ROWS_PER_CHECK == 0)
    self->is_refused = !sts_pass_make_room(&self->pass, self->elements->len, WORKING_SIZE);
}

static inline gboolean meets(Collector *self, StsThreadId thread, StsRange range) {
  if (!sts_is_thread(thread))
    return self->any_thread && sts_range_meets(self->backdrop->range, range);
  if (G_UNLIKELY(!self->cursors[thread].set))
    self->cursors[thread] = sts_interval_cursor(self->backdrop->time, thread);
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

static void collect_switches(Collector *self, guint core) {
  gboolean all = !sts_selection_is_of_program(self->selection) &&
                 !(sts_filter_get_active(self->selection->filter) & ~STS_FACET_BIT(STS_FACET_CORE));
  const StsCpuSlices *slices = &sts_capture_core(self->capture, core)->slices;
  StsRange range = self->selection->range;

  if (!sts_filter_admits(self->selection->filter, STS_FACET_CORE, core))
    return;
  for (guint32 row = sts_times_search(slices->time, 0, slices->table.n_rows, range.start);
       row < slices->table.n_rows && slices->time[row] < range.end; row++) {
    StsElement element = {STS_ELEMENT_SWITCH, core, row};
    if (slices->is_switch[row] && (all || side_is_selected(self, element, STS_SIDE_FROM, slices->time[row]) ||
                                   side_is_selected(self, element, STS_SIDE_TO, slices->time[row])))
      add(self, STS_ELEMENT_SWITCH, core, row);
  }
}

static void collect_stalls(Collector *self, const StsThread *thread) {
  StsThreadId id = thread->channel.index;
  guint32 row, end;

  for (sts_selection_find_runs(self->backdrop, id, &row, &end); row < end; row++)
    if (sts_selection_admits_stall(self->selection, thread, row) &&
        meets(self, id, sts_thread_stall(thread, row)))
      add(self, STS_ELEMENT_STALL, id, row);
}

/* Whether the filters that are about the items themselves let this one pass. */
static gboolean admits_item(const Collector *self, const StsItems *items, guint32 row) {
  const StsFilter *filter = self->selection->filter;

  if (self->subjects & STS_ABOUT_SPANS && filter->values[STS_FACET_MARKER] &&
      !sts_filter_has_span(filter, self->capture, items->name[row]))
    return FALSE;
  if (self->subjects & STS_ABOUT_TASKS && !sts_filter_admits_task(filter, items, row))
    return FALSE;
  if (self->kind == STS_ELEMENT_DISK_REQUEST && filter->values[STS_FACET_FILE_IO] &&
      items->name[row] == STS_NO_STRING)
    return FALSE;
  return !(self->subjects & STS_ABOUT_TRANSFERS) ||
         sts_selection_admits_transfer(self->selection, items, row);
}

static void collect_items(Collector *self, guint32 owner) {
  const StsItems *items = sts_element_kinds[self->kind].get_items(self->capture, owner);

  for (guint32 row = sts_items_search(items, self->backdrop->range.start);
       row < items->table.n_rows && items->start[row] < self->backdrop->range.end; row++)
    if (admits_item(self, items, row) &&
        meets(self, sts_element_thread(self->capture, (StsElement){self->kind, owner, row}),
              sts_items_range(items, row)))
      add(self, self->kind, owner, row);
}

static void collect_from_thread(Collector *self, const StsThread *thread) {
  if (self->kind == STS_ELEMENT_STALL)
    collect_stalls(self, thread);
  else if (self->kind != STS_ELEMENT_THREAD)
    collect_items(self, thread->channel.index);
  else if (meets(self, thread->channel.index, thread->lifetime))
    add(self, STS_ELEMENT_THREAD, thread->channel.index, 0);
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

static void map_owners(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  Collector *self = part;

  *self = *(const Collector *)data;
  self->elements = g_array_new(FALSE, FALSE, sizeof(StsElement));
  self->cursors = g_new0(StsIntervalCursor, self->capture->threads->len);
  for (guint32 owner = first; owner < end && sts_pass_reach(&self->pass, 0); owner++) {
    switch (sts_element_kinds[self->kind].owner) {
    case STS_OWNED_BY_THREAD:
      collect_from_thread(self, sts_capture_thread(self->capture, owner));
      break;
    case STS_OWNED_BY_CORE:
      collect_switches(self, owner);
      break;
    case STS_OWNED_BY_TRACK:
      if (sts_element_kind_of_track(sts_capture_track(self->capture, owner)) == self->kind)
        collect_items(self, owner);
      break;
    case STS_OWNED_BY_CAPTURE:
      collect_samples(self);
    }
  }
  g_free(self->cursors);
}

typedef struct {
  Collector start; /* which each part copies */
  GArray *all;
} Collection;

static void merge_elements(gpointer part, gpointer data) {
  Collection *collection = data;
  g_autoptr(GArray) elements = ((Collector *)part)->elements;

  if (collection->all->len == 0) {
    g_array_unref(collection->all);
    collection->all = g_steal_pointer(&elements);
  } else if (sts_pass_make_room(&collection->start.pass, (guint64)collection->all->len + elements->len,
                                WORKING_SIZE)) {
    g_array_append_vals(collection->all, elements->data, elements->len);
  }
}

StsSelection *sts_list_get_backdrop(StsSelection *selection, StsItemType type, StsQueryContext *context) {
  return sts_selection_without(
      selection, sts_facets_about(sts_item_types[type].subjects) | sts_item_types[type].facets, context);
}

GArray *sts_list_collect(StsSelection *selection, StsItemType type, StsQueryContext *context,
                         GError **error) {
  static const StsMapMerge over_owners = {sizeof(Collector), map_owners, merge_elements};
  const StsCapture *capture = selection->capture;
  const guint32 n_owners[] = {[STS_OWNED_BY_THREAD] = capture->threads->len,
                              [STS_OWNED_BY_CORE] = capture->cores->len,
                              [STS_OWNED_BY_TRACK] = capture->tracks->len,
                              [STS_OWNED_BY_CAPTURE] = 1};
  StsElementKind kind = sts_item_types[type].element;
  g_autoptr(StsSelection) backdrop = sts_list_get_backdrop(selection, type, context);
  Collection collection = {
      {.selection = selection,
       .backdrop = backdrop,
       .capture = capture,
       .kind = kind,
       .subjects = sts_item_types[type].subjects,
       .any_thread = sts_filter_get_active(backdrop->filter) == 0 && !sts_selection_is_of_program(backdrop),
       .pass = {context}},
      g_array_new(FALSE, FALSE, sizeof(StsElement))};

  sts_query_context_map(context, n_owners[sts_element_kinds[kind].owner],
                        sts_selection_estimate_events(selection), 0.15, &over_owners, &collection);
  return sts_query_context_finish(context, collection.all, g_array_unref, error);
}

void sts_list_sort_by_time(const StsCapture *capture, GArray *elements, StsQueryContext *context) {
  g_autofree StsElement *unsorted = g_memdup2(elements->data, elements->len * sizeof(StsElement));
  g_autofree StsTime *starts = g_new0(StsTime, elements->len);
  StsPass pass = sts_pass_begin(context, elements->len, 0.15);

  for (guint i = 0; i < elements->len && sts_pass_tick(&pass, i); i++)
    starts[i] = sts_element_range(capture, unsorted[i]).start;
  g_autofree guint32 *order = sts_order_by_keys(starts, elements->len, FALSE, context);
  pass = sts_pass_begin(context, elements->len, 0.5);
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

StsResultTable *sts_list_new_for_elements(StsSelection *selection, StsItemType type, GArray *elements,
                                          StsQueryContext *context, GError **error) {
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(StsResultColumn));
  List *list = g_new(List, 1);

  *list = (List){sts_selection_ref(selection), sts_item_types[type].fields, elements};
  for (const StsField *field = list->fields; field->get; field++)
    g_array_append_val(columns, field->column);
  sts_list_sort_by_time(selection->capture, elements, context);
  StsResultTable *table = sts_result_table_new(selection->capture, (StsResultColumn *)columns->data,
                                               columns->len, elements->len, get_cell, list, list_free);
  return sts_query_context_finish(context, table, sts_result_table_unref, error);
}

StsResultTable *sts_list_new(StsSelection *selection, StsItemType type, StsQueryContext *context,
                             GError **error) {
  GArray *elements = sts_list_collect(selection, type, context, error);

  return elements ? sts_list_new_for_elements(selection, type, elements, context, error) : NULL;
}

StsElement sts_list_get_element(const StsResultTable *list, guint32 source_row) {
  g_assert(list->cell == get_cell);

  return g_array_index(((const List *)list->source)->elements, StsElement, source_row);
}

static gboolean has_items_without(StsSelection *selection, StsFacetMask facets, StsItemType type,
                                  StsQueryContext *context) {
  g_autoptr(StsSelection) wider = sts_selection_without(selection, facets, context);
  g_autoptr(GArray) elements = sts_list_collect(wider, type, context, NULL);

  return elements && elements->len > 0;
}

static const char *explain_unrecorded(const StsCapture *capture, StsItemType type) {
  if (type != STS_ITEMS_THREADS && sts_element_count(capture, sts_item_types[type].element) == 0)
    return sts_advise(capture, sts_item_types[type].lack);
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

static char *explain_empty(StsSelection *selection, StsItemType type, StsQueryContext *context) {
  const char *unrecorded = explain_unrecorded(selection->capture, type);
  StsFacetMask active = sts_filter_get_active(selection->filter);

  if (unrecorded)
    return g_strdup(unrecorded);
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++) {
    if (!(active & STS_FACET_BIT(facet)) ||
        !has_items_without(selection, STS_FACET_BIT(facet), type, context))
      continue;
    g_autofree char *filter = sts_filter_describe(selection->filter, selection->capture, facet);
    if (facet == STS_FACET_CORE && type == STS_ITEMS_STALLS)
      return g_strdup_printf(
          _("The filter “%s” leaves nothing: it selects running time, and a stall is on no core."), filter);
    return g_strdup_printf(_("The filter “%s” leaves nothing."), filter);
  }
  if (sts_selection_is_of_program(selection) && has_items_without(selection, STS_PROGRAM_BIT, type, context))
    return g_strdup(_("The program has none, but other threads do."));
  if (active && has_items_without(selection, active, type, context))
    return g_strdup(_("The filters leave nothing, and removing any single one would not be enough."));
  g_autofree char *range = sts_label_range(selection->capture, selection->range);
  return g_strdup_printf(_("The range %s has none."), range);
}

char *sts_list_explain_empty(StsSelection *selection, StsItemType type, StsQueryContext *context,
                             GError **error) {
  return sts_query_context_finish(context, explain_empty(selection, type, context), g_free, error);
}
