#include "sts-summary.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-list.h"
#include "sts-order.h"

typedef struct {
  StsThreadId readier;
  StsStackId stack;
  gboolean is_inferred;
  guint32 count; /* scratch */
} Wake;

typedef struct {
  const StsField *field;
  StsIdMap ids;
  GArray *values; /* StsValue: the distinct ones */
  guint32 *key;   /* for each element, its index into values */
} Dimension;

typedef struct {
  StsSummary *summary;
  StsSide side;
  Dimension *dimensions;

  /* For each element. */
  StsTime *time;    /* STS_NO_TIME if it has none */
  guint32 *wake;    /* index into wakes, or STS_NO_ID */
  guint8 *inferred; /* StsInferences */

  GArray *wakes;
  StsIdMap wake_ids;
  guint32 *spare_order;
  StsTime *spare_times;
} Builder;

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

static guint32 number_wake(Builder *self, const StsRuns *runs, guint32 row) {
  const StsStacks *stacks = &self->summary->selection->capture->stacks;
  Wake wake = {runs->readier[row], .is_inferred = sts_runs_readier_is_inferred(runs, row)};

  if (wake.readier == STS_NO_THREAD)
    return STS_NO_ID;
  /* An interrupt's outer frames are those of whatever it interrupted. */
  if (wake.readier != STS_INTERRUPT && runs->readier_stack)
    wake.stack = sts_stacks_skip_system(stacks, runs->readier_stack[row]);
  guint32 place = sts_stacks_top(stacks, wake.stack)->function << 1 | wake.is_inferred;
  guint32 id = sts_id_map_number(&self->wake_ids, sts_id_pair(wake.readier, place));
  if (id == self->wakes->len)
    g_array_append_val(self->wakes, wake);
  return id;
}

/* @subject is the element, or for a switch the side that the summary is about. */
static void number_keys(Builder *self, guint32 index, StsElement element, StsElement subject) {
  const StsSelection *selection = self->summary->selection;

  for (Dimension *dimension = self->dimensions; dimension->field; dimension++) {
    const StsField *field = dimension->field;
    StsValue key = field->side == self->side || field->side == STS_SIDE_EITHER
                       ? field->get(selection, subject)
                       : sts_field_get(field, selection, element);

    dimension->key[index] =
        sts_id_map_number(&dimension->ids, key.type == STS_VALUE_NULL ? STS_ORDER_LAST : key.number);
    if (dimension->key[index] == dimension->values->len)
      g_array_append_val(dimension->values, key);
  }
}

/* Reads all that is needed of each element in one pass, which follows the capture's columns. */
static void read_elements(Builder *self, StsQueryContext *context) {
  StsSelection *selection = self->summary->selection;
  const StsCapture *capture = selection->capture;
  g_autoptr(StsSelection) backdrop = sts_list_get_backdrop(selection, self->summary->type, context);
  g_autofree StsIntervalCursor *cursors = g_new(StsIntervalCursor, capture->threads->len);

  for (StsThreadId id = 0; id < capture->threads->len; id++)
    cursors[id] = sts_interval_cursor(backdrop->time, id);
  StsPass pass = sts_pass_begin(context, self->summary->elements->len, 0.6);
  for (guint32 i = 0; i < self->summary->elements->len && sts_pass_tick(&pass, i); i++) {
    StsElement element = g_array_index(self->summary->elements, StsElement, i);
    StsElement subject =
        self->side == STS_SIDE_NONE ? element : sts_switch_get_side(capture, element, self->side);

    number_keys(self, i, element, subject);
    self->summary->order[i] = i;
    self->time[i] = STS_NO_TIME;
    self->wake[i] = STS_NO_ID;
    if (subject.kind == STS_ELEMENT_STALL) {
      const StsThread *thread = sts_capture_thread(capture, subject.owner);
      /* A switch may have passed the stall filters on its other side only. */
      self->time[i] =
          sts_selection_admits_stall(selection, thread, subject.row)
              ? sts_interval_cursor_overlap(&cursors[subject.owner], sts_thread_stall(thread, subject.row))
              : 0;
      self->wake[i] = number_wake(self, &thread->runs, subject.row);
      self->inferred[i] = STS_SPARSE_GET(&thread->runs, inferred, subject.row);
    } else if (self->side == STS_SIDE_NONE && sts_element_items(capture, element)) {
      StsThreadId thread = sts_element_thread(capture, element);
      StsRange range = sts_element_range(capture, element);
      self->time[i] = sts_is_thread(thread) ? sts_interval_cursor_overlap(&cursors[thread], range)
                                            : sts_range_overlap(backdrop->range, range);
    }
  }
}

/* Whether the two are the read and the write of one copy, whose time counts once. */
static gboolean are_one_call(const StsSummary *summary, guint32 first, guint32 second) {
  const StsElement *elements = (const StsElement *)summary->elements->data, write = elements[second];

  return sts_element_equal(elements[first], (StsElement){write.kind, write.owner, write.row - 1}) &&
         sts_items_is_copy_target(sts_element_items(summary->selection->capture, write), write.row);
}

static void compute_figures(Builder *self, StsGroup *group) {
  const guint32 *members = self->summary->order + group->first_item;
  Wake *wakes = (Wake *)self->wakes->data;

  for (guint32 i = 0; i < group->count; i++) {
    StsTime time = self->time[members[i]];
    guint32 wake = self->wake[members[i]];

    if (self->summary->type == STS_ITEMS_FILE_OPERATIONS && i > 0 &&
        are_one_call(self->summary, members[i - 1], members[i]))
      continue;
    if (time != STS_NO_TIME) {
      self->spare_times[group->n_timed++] = time;
      group->total = sts_add_saturating(group->total, time);
      group->max = MAX(group->max, time);
      if (self->inferred[members[i]] & STS_INFERRED_STACK)
        group->borrowed = sts_add_saturating(group->borrowed, time);
      if (self->inferred[members[i]] & STS_INFERRED_READIER_STACK)
        group->borrowed_by_readier = sts_add_saturating(group->borrowed_by_readier, time);
    }
    if (wake != STS_NO_ID && ++wakes[wake].count > group->n_readied) {
      group->n_readied++;
      group->readier = wakes[wake].readier;
      group->readier_stack = wakes[wake].stack;
      group->readier_is_inferred = wakes[wake].is_inferred;
    }
  }
  for (guint32 i = 0; group->n_readied > 0 && i < group->count; i++)
    if (self->wake[members[i]] != STS_NO_ID)
      wakes[self->wake[members[i]]].count = 0;
  group->p95 = sts_percentile(self->spare_times, group->n_timed, 95);
}

static int compare_groups(gconstpointer left, gconstpointer right, gpointer data) {
  const StsGroup *a = left, *b = right;

  if (a->total != b->total)
    return a->total > b->total ? -1 : 1;
  return (a->count < b->count) - (a->count > b->count);
}

/* Puts the members of each child, which so far have only been counted, together. */
static void distribute(Builder *self, const StsGroup *parent, const guint32 *key,
                       const guint32 *child_of_key) {
  StsGroup *groups = (StsGroup *)self->summary->groups->data;
  guint32 *members = self->summary->order + parent->first_item, next_item = parent->first_item;

  for (StsGroup *child = groups + parent->first_child;
       child < groups + parent->first_child + parent->n_children; child++) {
    child->first_item = next_item;
    next_item += child->count;
    child->count = 0;
  }
  memcpy(self->spare_order, members, parent->count * sizeof *members);
  for (guint32 i = 0; i < parent->count; i++) {
    StsGroup *child = &groups[child_of_key[key[self->spare_order[i]]]];
    self->summary->order[child->first_item + child->count++] = self->spare_order[i];
  }
}

/* @child_of_key is scratch: all 0 before and after. */
static void split_group(Builder *self, guint32 index, guint depth, guint32 *child_of_key) {
  const Dimension *dimension = &self->dimensions[depth];
  GArray *groups = self->summary->groups;
  StsGroup parent = g_array_index(groups, StsGroup, index);
  const guint32 *order = self->summary->order;

  parent.first_child = groups->len;
  for (guint32 i = 0; i < parent.count; i++) {
    guint32 key = dimension->key[order[parent.first_item + i]];
    if (child_of_key[key] == 0) {
      child_of_key[key] = groups->len;
      g_array_append_vals(groups,
                          &(StsGroup){g_array_index(dimension->values, StsValue, key), depth,
                                      .first_item = parent.first_item},
                          1);
    }
    g_array_index(groups, StsGroup, child_of_key[key]).count++;
  }
  parent.n_children = groups->len - parent.first_child;
  g_array_index(groups, StsGroup, index) = parent;
  if (parent.n_children > 1)
    distribute(self, &parent, dimension->key, child_of_key);

  StsGroup *children = &g_array_index(groups, StsGroup, parent.first_child);
  for (StsGroup *child = children; child < children + parent.n_children; child++) {
    child_of_key[dimension->key[order[child->first_item]]] = 0;
    if (parent.n_children > 1 || index == 0) {
      compute_figures(self, child);
      continue;
    }
    /* An only child has its parent's figures. */
    StsValue key = child->key;
    *child = parent;
    child->key = key;
    child->depth = depth;
    child->first_child = child->n_children = 0;
  }
  g_qsort_with_data(children, (int)parent.n_children, sizeof *children, compare_groups, NULL);
}

static void build(StsSummary *summary, StsQueryContext *context) {
  guint32 n_elements = summary->elements->len, n_dimensions = summary->dimensions->len, level_start = 0;
  g_autofree Dimension *dimensions = g_new0(Dimension, n_dimensions + 1);
  g_autofree StsTime *time = g_new0(StsTime, n_elements);
  g_autofree guint32 *wake = g_new0(guint32, n_elements);
  g_autofree guint8 *inferred = g_new0(guint8, n_elements);
  g_autofree guint32 *spare_order = g_new(guint32, n_elements);
  g_autofree StsTime *spare_times = g_new(StsTime, n_elements);
  g_autoptr(GArray) wakes = g_array_new(FALSE, FALSE, sizeof(Wake));
  Builder builder = {summary, choose_side(summary), dimensions, time, wake, inferred, wakes,
                     {0},     spare_order,          spare_times};

  for (guint depth = 0; depth < n_dimensions; depth++)
    dimensions[depth] = (Dimension){g_ptr_array_index(summary->dimensions, depth),
                                    {0},
                                    g_array_new(FALSE, FALSE, sizeof(StsValue)),
                                    g_new0(guint32, n_elements)};
  read_elements(&builder, context);
  for (guint depth = 0; depth < n_dimensions; depth++) {
    g_autofree guint32 *child_of_key = g_new0(guint32, dimensions[depth].values->len);
    StsPass pass = sts_pass_begin(context, n_elements, 1.0 / (n_dimensions - depth));
    guint32 n_done = 0;

    for (guint32 level_end = summary->groups->len; level_start < level_end && sts_pass_reach(&pass, n_done);
         level_start++) {
      split_group(&builder, level_start, depth, child_of_key);
      n_done += g_array_index(summary->groups, StsGroup, level_start).count;
    }
    sts_id_map_clear(&dimensions[depth].ids);
    g_array_unref(dimensions[depth].values);
    g_free(dimensions[depth].key);
  }
  sts_id_map_clear(&builder.wake_ids);
}

StsSummary *sts_summary_new(StsSelection *selection, StsItemType type, const StsField *const *dimensions,
                            guint n_dimensions, StsQueryContext *context, GError **error) {
  GArray *elements = sts_list_collect(selection, type, context, error);

  if (!elements)
    return NULL;
  StsSummary *self = g_atomic_rc_box_new0(StsSummary);
  self->selection = sts_selection_ref(selection);
  self->type = type;
  self->dimensions = g_ptr_array_new();
  for (guint i = 0; i < n_dimensions; i++)
    g_ptr_array_add(self->dimensions, (gpointer)dimensions[i]);
  self->elements = elements;
  self->order = g_new0(guint32, self->elements->len);
  self->groups = g_array_new(FALSE, FALSE, sizeof(StsGroup));
  g_array_append_vals(self->groups, &(StsGroup){.count = self->elements->len}, 1);
  if (self->elements->len > 0)
    build(self, context);
  return sts_query_context_finish(context, self, sts_summary_unref, error);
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
  g_array_unref(self->elements);
  g_free(self->order);
}

void sts_summary_unref(StsSummary *self) {
  g_atomic_rc_box_release_full(self, clear);
}
