#include "sts-summary.h"

#include "sts-grouper.h"
#include "sts-list.h"
#include "sts-switch-groups.h"

static StsSide choose_side(const StsSummary *summary) {
  if (summary->type != STS_ITEMS_SWITCHES)
    return STS_SIDE_NONE;
  for (guint i = 0; i < summary->dimensions->len; i++) {
    const StsField *field = g_ptr_array_index(summary->dimensions, i);
    if (field->side == STS_SIDE_FROM || field->side == STS_SIDE_TO)
      return field->side;
  }
  return STS_SIDE_FROM;
}

typedef struct {
  const StsGrouping *grouping;
  StsGrouper *all;
} Builder;

static void begin_part(gpointer part, gconstpointer data) {
  *(StsGrouper **)part = sts_grouper_new(((const Builder *)data)->grouping);
}

static void add_element(gpointer part, StsElement element) {
  sts_grouper_add(*(StsGrouper **)part, element);
}

static void end_part(gpointer part) {
  sts_grouper_end_owner(*(StsGrouper **)part);
}

static void merge_part(gpointer part, gpointer data) {
  g_autoptr(StsGrouper) grouper = *(StsGrouper **)part;

  sts_grouper_merge(((Builder *)data)->all, grouper);
}

static GArray *group_items(const StsGrouping *grouping, StsItemType type) {
  static const StsListVisitor visitor = {sizeof(StsGrouper *), begin_part, add_element, end_part, merge_part};
  g_autoptr(StsGrouper) all = sts_grouper_new(grouping);

  sts_list_visit(grouping->selection, grouping->backdrop, type, grouping->context,
                 grouping->is_by_owner ? 0.95 : 0.6, &visitor, &(Builder){grouping, all});
  return sts_grouper_finish(all);
}

/* Level by level, so that the innermost groups are the last. */
static GArray *lay_out(GArray *branches) {
  g_autoptr(GPtrArray) sources = g_ptr_array_new(); /* for each group, where its children still are */
  StsGroup whole = {.first_child = branches->len > 0, .n_children = branches->len};
  guint n_groups = 1 + branches->len;

  g_array_sort(branches, sts_group_compare);
  for (guint i = 0; i < branches->len; i++) {
    const StsBranch *branch = &g_array_index(branches, StsBranch, i);
    whole.count += branch->group.count;
    n_groups += branch->inner ? branch->inner->len : 0;
  }
  GArray *groups = g_array_sized_new(FALSE, FALSE, sizeof(StsGroup), n_groups);
  g_array_append_val(groups, whole);
  g_ptr_array_add(sources, NULL);
  for (guint i = 0; i < branches->len; i++) {
    g_array_append_val(groups, g_array_index(branches, StsBranch, i).group);
    g_ptr_array_add(sources, g_array_index(branches, StsBranch, i).inner);
  }
  for (guint32 i = 1; i < groups->len && g_array_index(groups, StsGroup, i).n_children > 0; i++) {
    StsGroup parent = g_array_index(groups, StsGroup, i);
    GArray *source = g_ptr_array_index(sources, i);

    g_array_index(groups, StsGroup, i).first_child = groups->len;
    g_array_append_vals(groups, &g_array_index(source, StsGroup, parent.first_child), parent.n_children);
    while (sources->len < groups->len) {
      g_array_index(groups, StsGroup, sources->len).parent = i;
      g_ptr_array_add(sources, source);
    }
  }
  return groups;
}

static StsGrouping get_grouping(const StsSummary *self) {
  return (StsGrouping){self->selection, .dimensions = (const StsField *const *)self->dimensions->pdata,
                       self->dimensions->len, self->side};
}

static GArray *make_groups(const StsSummary *self, StsQueryContext *context) {
  g_autoptr(StsSelection) backdrop = sts_list_get_backdrop(self->selection, self->type, context);
  StsGrouping grouping = get_grouping(self);

  grouping.backdrop = backdrop;
  grouping.context = context;
  grouping.is_by_owner = sts_element_kinds[sts_item_types[self->type].element].owner == STS_OWNED_BY_THREAD &&
                         grouping.dimensions[0] == sts_fields_find_dimension(self->type, "thread");
  g_autoptr(GArray) branches =
      self->type == STS_ITEMS_SWITCHES ? sts_group_switches_by_thread(grouping) : NULL;
  if (!branches)
    branches = group_items(&grouping, self->type);
  return lay_out(branches);
}

static GArray *count_all(const StsSummary *self, StsQueryContext *context) {
  StsGroup whole = {.count = sts_list_count(self->selection, self->type, NULL, NULL, context)};

  return g_array_append_val(g_array_new(FALSE, FALSE, sizeof(StsGroup)), whole);
}

StsSummary *sts_summary_new(StsSelection *selection, StsItemType type, const StsField *const *dimensions,
                            guint n_dimensions, StsQueryContext *context, GError **error) {
  StsSummary *self = g_atomic_rc_box_new0(StsSummary);

  self->selection = sts_selection_ref(selection);
  self->type = type;
  self->dimensions = g_ptr_array_new();
  for (guint i = 0; i < n_dimensions; i++)
    g_ptr_array_add(self->dimensions, (gpointer)dimensions[i]);
  self->side = choose_side(self);
  self->groups = n_dimensions > 0 ? make_groups(self, context) : count_all(self, context);
  return sts_query_context_finish(context, self, sts_summary_unref, error);
}

gboolean sts_summary_group_has(const StsSummary *self, guint32 index, StsElement element) {
  StsGrouping grouping = get_grouping(self);
  StsElement subject = sts_grouping_get_subject(&grouping, element);

  for (; index > 0; index = sts_summary_group(self, index)->parent) {
    const StsGroup *group = sts_summary_group(self, index);
    if (sts_group_number_key(sts_grouping_get_key(&grouping, group->depth, element, subject)) !=
        sts_group_number_key(group->key))
      return FALSE;
  }
  return TRUE;
}

StsTime sts_summary_get_estimated(const StsSummary *self, guint32 index) {
  const StsGroup *group = sts_summary_group(self, index);
  const StsField *field = g_ptr_array_index(self->dimensions, group->depth);

  if (g_str_equal(field->dimension.name, "readier-stack"))
    return group->borrowed_by_readier;
  return field->column.type == STS_VALUE_STACK || g_str_equal(field->dimension.name, "function")
             ? group->borrowed
             : 0;
}

StsSummary *sts_summary_ref(StsSummary *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  StsSummary *self = data;

  sts_selection_unref(self->selection);
  g_ptr_array_unref(self->dimensions);
  g_array_unref(self->groups);
}

void sts_summary_unref(StsSummary *self) {
  g_atomic_rc_box_release_full(self, clear);
}
