/* A summary as tables: a tree of groups, a flat list of the innermost ones, and one group's items. */
#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-list.h"
#include "sts-summary.h"

static const StsResultColumn group_columns[] = {
    [STS_SUMMARY_KEY] = {"key", N_("Group"), STS_VALUE_STACK},
    [STS_SUMMARY_COUNT] = {"count", N_("Count"), STS_VALUE_COUNT},
    [STS_SUMMARY_TOTAL] = {"time_ns", N_("Total"), STS_VALUE_DURATION},
    [STS_SUMMARY_MEAN] = {"mean_ns", N_("Mean"), STS_VALUE_DURATION},
    [STS_SUMMARY_P95] = {"p95_ns", N_("95th"), STS_VALUE_DURATION},
    [STS_SUMMARY_MAX] = {"max_ns", N_("Maximum"), STS_VALUE_DURATION},
    [STS_SUMMARY_READIER] = {NULL, N_("Most Often Readied By"), STS_VALUE_TEXT},
};

static StsValue get_cell(gconstpointer summary, guint32 row, guint column) {
  const StsGroup *group = sts_summary_group(summary, row);

  switch ((StsSummaryColumn)column) {
  case STS_SUMMARY_KEY:
    return group->key;
  case STS_SUMMARY_COUNT:
    return sts_value(STS_VALUE_COUNT, group->count);
  case STS_SUMMARY_TOTAL:
    return sts_value(STS_VALUE_DURATION, group->total);
  case STS_SUMMARY_MEAN:
    return sts_value_if(group->n_timed > 0, STS_VALUE_DURATION, group->total / MAX(group->n_timed, 1));
  case STS_SUMMARY_READIER:
    return sts_value_readier(group->n_readied > 0 ? group->readier : STS_NO_THREAD,
                             group->readier_is_inferred);
  case STS_SUMMARY_P95:
  case STS_SUMMARY_MAX:
    return sts_value_if(group->n_timed > 0, STS_VALUE_DURATION,
                        column == STS_SUMMARY_P95 ? group->p95 : group->max);
  }
  g_assert_not_reached();
}

/* "Worker 1 (145) in release_inventory, 15 of 15". */
static char *label_readier(const StsCapture *capture, const StsGroup *group) {
  g_autofree char *thread =
      sts_label_guess(sts_label_thread(capture, group->readier), group->readier_is_inferred);
  g_autofree char *function = sts_label_text(sts_stack_get_function(capture, group->readier_stack));

  if (!*function)
    return g_strdup_printf(_("%s, %u of %u"), thread, group->n_readied, group->count);
  return g_strdup_printf(_("%s in %s, %u of %u"), thread, function, group->n_readied, group->count);
}

static char *label_estimate(StsTime total, StsTime estimated) {
  g_autofree char *time = sts_format_duration(total),
                  *share = sts_label_percent(sts_percent(estimated, total));

  return g_strdup_printf(_("%s (%s estimated)"), time, share);
}

static char *label_cell(gconstpointer data, guint32 row, guint column) {
  const StsSummary *summary = data;
  const StsGroup *group = sts_summary_group(summary, row);

  if (column == STS_SUMMARY_READIER && group->n_readied > 0)
    return label_readier(summary->selection->capture, group);
  if (column == STS_SUMMARY_TOTAL && sts_summary_get_estimated(summary, row) > 0)
    return label_estimate(group->total, sts_summary_get_estimated(summary, row));
  if (column == STS_SUMMARY_KEY && group->key.type == STS_VALUE_NULL)
    return g_strdup(_("None recorded"));
  /* A core is the only dimension that is a bare number. */
  if (column == STS_SUMMARY_KEY && group->key.type == STS_VALUE_ID)
    return sts_facet_label_value(summary->selection->capture, STS_FACET_CORE, group->key.number);
  return NULL;
}

static guint32 get_children(gconstpointer summary, guint32 row, guint32 *first) {
  *first = sts_summary_group(summary, row)->first_child;
  return sts_summary_group(summary, row)->n_children;
}

StsResultTable *sts_summary_list_groups(StsSummary *self) {
  g_autoptr(StsResultTable) all = sts_result_table_new(
      self->selection->capture, group_columns, G_N_ELEMENTS(group_columns), self->groups->len, get_cell,
      sts_summary_ref(self), (GDestroyNotify)sts_summary_unref);

  all->label = label_cell;
  all->children = get_children;
  return sts_result_table_list_children(all, 0);
}

typedef struct {
  StsSummary *summary;
  guint32 first_leaf;
} Flat;

static void flat_free(gpointer data) {
  Flat *flat = data;

  sts_summary_unref(flat->summary);
  g_free(flat);
}

static StsValue get_flat_cell(gconstpointer data, guint32 row, guint column) {
  const Flat *flat = data;
  guint32 index = flat->first_leaf + row;
  guint n_dimensions = flat->summary->dimensions->len;

  if (column >= n_dimensions)
    return get_cell(flat->summary, index, STS_SUMMARY_COUNT + column - n_dimensions);
  while (sts_summary_group(flat->summary, index)->depth > column)
    index = sts_summary_group(flat->summary, index)->parent;
  return sts_summary_group(flat->summary, index)->key;
}

StsResultTable *sts_summary_flatten(StsSummary *self) {
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(StsResultColumn));
  Flat *flat = g_new(Flat, 1);

  *flat = (Flat){sts_summary_ref(self), sts_summary_group(self, 0)->count == 0};
  while (flat->first_leaf < self->groups->len && sts_summary_group(self, flat->first_leaf)->n_children > 0)
    flat->first_leaf++;
  for (guint i = 0; i < self->dimensions->len; i++) {
    const StsField *field = g_ptr_array_index(self->dimensions, i);
    g_array_append_vals(
        columns, &(StsResultColumn){field->dimension.name, field->dimension.label, field->column.type}, 1);
  }
  g_array_append_vals(columns, &group_columns[STS_SUMMARY_COUNT], STS_SUMMARY_READIER - STS_SUMMARY_COUNT);
  return sts_result_table_new(self->selection->capture, (StsResultColumn *)columns->data, columns->len,
                              self->groups->len - flat->first_leaf, get_flat_cell, flat, flat_free);
}

typedef struct {
  const StsSummary *summary;
  guint32 index;
} Membership;

static gboolean is_member(StsElement element, gconstpointer data) {
  const Membership *membership = data;

  return sts_summary_group_has(membership->summary, membership->index, element);
}

StsResultTable *sts_summary_list_instances(const StsSummary *self, guint32 index, StsQueryContext *context,
                                           GError **error) {
  GArray *elements =
      sts_list_collect_if(self->selection, self->type, is_member, &(Membership){self, index}, context, error);

  return elements ? sts_list_new_for_elements(self->selection, self->type, elements, context, error) : NULL;
}
