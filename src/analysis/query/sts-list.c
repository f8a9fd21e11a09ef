#include "sts-list.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-order.h"
#include "sts-switch-pages.h"
#include "sts-switch-sieve.h"

/* What sorting a list takes for each row. */
enum { WORKING_SIZE = 56 };

typedef struct {
  StsListTest test;
  gconstpointer test_data;
  StsPass pass; /* has no steps, since the visit tells the progress */
  GArray *elements;
  gboolean is_refused;
  guint64 count;
} Collection;

typedef struct {
  Collection start; /* which each part copies */
  Collection all;
} Collector;

static void begin_part(gpointer part, gconstpointer data) {
  Collection *self = part;

  *self = ((const Collector *)data)->start;
  self->elements = g_array_new(FALSE, FALSE, sizeof(StsElement));
}

static void keep_element(gpointer part, StsElement element) {
  enum { ROWS_PER_CHECK = 1 << 18 };
  Collection *self = part;

  if (self->is_refused || (self->test && !self->test(element, self->test_data)))
    return;
  g_array_append_val(self->elements, element);
  if (self->elements->len % ROWS_PER_CHECK == 0)
    self->is_refused = !sts_pass_make_room(&self->pass, self->elements->len, WORKING_SIZE);
}

static void count_element(gpointer part, StsElement element) {
  Collection *self = part;

  self->count += !self->test || self->test(element, self->test_data);
}

static void merge_part(gpointer part, gpointer data) {
  Collection *all = &((Collector *)data)->all;
  g_autoptr(GArray) elements = ((Collection *)part)->elements;

  all->count += ((Collection *)part)->count;
  if (!all->elements)
    all->elements = g_steal_pointer(&elements);
  else if (sts_pass_make_room(&all->pass, (guint64)all->elements->len + elements->len, WORKING_SIZE))
    g_array_append_vals(all->elements, elements->data, elements->len);
}

static Collection collect(StsSelection *selection, StsItemType type, Collection start,
                          void (*visit)(gpointer part, StsElement element)) {
  g_autoptr(StsSelection) backdrop = sts_list_get_backdrop(selection, type, start.pass.context);
  Collector self = {start, start};

  sts_list_visit(selection, backdrop, type, start.pass.context, 0.15,
                 &(StsListVisitor){sizeof(Collection), begin_part, visit, NULL, merge_part}, &self);
  if (!self.all.elements)
    self.all.elements = g_array_new(FALSE, FALSE, sizeof(StsElement));
  return self.all;
}

GArray *sts_list_collect_if(StsSelection *selection, StsItemType type, StsListTest test, gconstpointer data,
                            StsQueryContext *context, GError **error) {
  Collection all = collect(selection, type, (Collection){test, data, {context}}, keep_element);

  return sts_query_context_finish(context, all.elements, g_array_unref, error);
}

GArray *sts_list_collect(StsSelection *selection, StsItemType type, StsQueryContext *context,
                         GError **error) {
  return sts_list_collect_if(selection, type, NULL, NULL, context, error);
}

static guint64 sum_switches(const StsSelection *selection) {
  guint64 count = 0;

  for (guint core = 0; core < selection->capture->cores->len && sts_range_length(selection->range) > 0;
       core++) {
    StsCoreCursor cursor = {sts_capture_core(selection->capture, core)};

    if (!sts_filter_admits(selection->filter, STS_FACET_CORE, core))
      continue;
    count -= sts_core_cursor_sum_before(&cursor, selection->range.start).n_switches;
    count += sts_core_cursor_sum_before(&cursor, selection->range.end).n_switches;
  }
  return count;
}

guint64 sts_list_count(StsSelection *selection, StsItemType type, StsListTest test, gconstpointer data,
                       StsQueryContext *context) {
  if (type == STS_ITEMS_SWITCHES && !test && sts_list_has_every_switch(selection))
    return sum_switches(selection);

  Collection all = collect(selection, type, (Collection){test, data, {context}}, count_element);
  g_array_unref(all.elements);
  return all.count;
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
  GArray *elements; /* or else: */
  StsSwitchPages *switches;
} List;

static void list_free(gpointer data) {
  List *list = data;

  sts_selection_unref(list->selection);
  g_clear_pointer(&list->elements, g_array_unref);
  g_clear_pointer(&list->switches, sts_switch_pages_free);
  g_free(list);
}

static StsElement get_element(const List *list, guint32 row) {
  return list->elements ? g_array_index(list->elements, StsElement, row)
                        : sts_switch_pages_get(list->switches, row);
}

static StsValue get_cell(gconstpointer data, guint32 row, guint column) {
  const List *list = data;

  return sts_field_get(&list->fields[column], list->selection, get_element(list, row));
}

/* Takes what @list holds. */
static StsResultTable *make_table(List list, StsQueryContext *context, GError **error) {
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(StsResultColumn));

  for (const StsField *field = list.fields; field->get; field++)
    g_array_append_val(columns, field->column);
  StsResultTable *table =
      sts_result_table_new(list.selection->capture, (StsResultColumn *)columns->data, columns->len,
                           list.elements ? list.elements->len : sts_switch_pages_count(list.switches),
                           get_cell, g_memdup2(&list, sizeof list), list_free);
  return sts_query_context_finish(context, table, sts_result_table_unref, error);
}

StsResultTable *sts_list_new_for_elements(StsSelection *selection, StsItemType type, GArray *elements,
                                          StsQueryContext *context, GError **error) {
  sts_list_sort_by_time(selection->capture, elements, context);
  return make_table((List){sts_selection_ref(selection), sts_item_types[type].fields, elements}, context,
                    error);
}

static StsResultTable *list_switches(StsSelection *selection, StsQueryContext *context, GError **error) {
  g_autoptr(StsSelection) backdrop = sts_list_get_backdrop(selection, STS_ITEMS_SWITCHES, context);

  return make_table((List){sts_selection_ref(selection), sts_item_types[STS_ITEMS_SWITCHES].fields,
                           .switches = sts_switch_pages_new(selection, backdrop, context)},
                    context, error);
}

StsResultTable *sts_list_new(StsSelection *selection, StsItemType type, StsQueryContext *context,
                             GError **error) {
  if (type == STS_ITEMS_SWITCHES)
    return list_switches(selection, context, error);

  GArray *elements = sts_list_collect(selection, type, context, error);
  return elements ? sts_list_new_for_elements(selection, type, elements, context, error) : NULL;
}

StsElement sts_list_get_element(const StsResultTable *list, guint32 source_row) {
  g_assert(list->cell == get_cell);

  return get_element(list->source, source_row);
}

static gboolean has_items_without(StsSelection *selection, StsFacetMask facets, StsItemType type,
                                  StsQueryContext *context) {
  g_autoptr(StsSelection) wider = sts_selection_without(selection, facets, context);

  return sts_list_count(wider, type, NULL, NULL, context) > 0;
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
