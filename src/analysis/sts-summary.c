#include "sts-summary.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-list.h"
#include "sts-order.h"

typedef struct {
  StsTime time;    /* STS_NO_TIME if it has none */
  guint32 element; /* index into the collected elements */
  guint32 wake;    /* index into wakes, or STS_NO_ID */
} Item;

typedef struct {
  StsThreadId readier;
  StsStackId stack;
  guint32 count; /* scratch */
} Wake;

typedef struct {
  StsSummary *summary;
  StsSide side;
  GArray *collected; /* StsElement */
  Item *items, *spare_items;
  StsTime *spare_times;
  GArray *wakes;
  GArray *keys; /* StsValue: the current dimension's distinct values */
  guint32 *key; /* for each collected element, its index into keys */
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

static guint32 number_wake(Builder *self, StsIdMap *ids, const StsRuns *runs, guint32 row) {
  const StsStacks *stacks = &self->summary->selection->capture->stacks;
  Wake wake = {runs->readier[row], sts_stacks_skip_system(stacks, STS_SPARSE_GET(runs, readier_stack, row))};

  if (wake.readier == STS_NO_THREAD)
    return STS_NO_ID;
  /* An interrupt's outer frames are those of whatever it interrupted. */
  if (wake.readier == STS_INTERRUPT)
    wake.stack = STS_NO_STACK;
  guint32 id =
      sts_id_map_number(ids, sts_id_pair(wake.readier, sts_stacks_top(stacks, wake.stack)->function));
  if (id == self->wakes->len)
    g_array_append_val(self->wakes, wake);
  return id;
}

static void measure_items(Builder *self) {
  StsSelection *selection = self->summary->selection;
  const StsCapture *capture = selection->capture;
  StsItemType type = self->summary->type;
  /* Stalls are held against the stall filters here, which a switch may have passed on its other side. */
  g_autoptr(StsSelection) context = sts_list_get_context(selection, type);
  g_autofree StsIntervalCursor *cursors = g_new(StsIntervalCursor, capture->threads->len);
  g_auto(StsIdMap) wake_ids = {0};

  for (StsThreadId id = 0; id < capture->threads->len; id++)
    cursors[id] = sts_interval_cursor(context->time, id);
  for (guint32 i = 0; i < self->collected->len; i++) {
    StsElement element = g_array_index(self->collected, StsElement, i);
    Item *item = &self->items[i];

    *item = (Item){STS_NO_TIME, i, STS_NO_ID};
    if (type == STS_ITEMS_SWITCHES)
      element = sts_switch_get_side(capture, element, self->side);
    if (element.kind == STS_ELEMENT_STALL) {
      const StsThread *thread = sts_capture_thread(capture, element.owner);
      item->time =
          sts_selection_admits_stall(selection, thread, element.row)
              ? sts_interval_cursor_overlap(&cursors[element.owner], sts_thread_stall(thread, element.row))
              : 0;
      item->wake = number_wake(self, &wake_ids, &thread->runs, element.row);
    } else if (sts_element_items(capture, element)) {
      StsThreadId thread = sts_element_thread(capture, element);
      StsRange range = sts_element_range(capture, element);
      item->time = sts_is_thread(thread) ? sts_interval_cursor_overlap(&cursors[thread], range)
                                         : sts_range_overlap(context->range, range);
    }
  }
}

static void compute_figures(Builder *self, StsGroup *group) {
  const Item *items = self->items + group->first_item;
  Wake *wakes = (Wake *)self->wakes->data;

  group->readier = STS_NO_THREAD;
  for (guint32 i = 0; i < group->count; i++) {
    if (items[i].time != STS_NO_TIME) {
      self->spare_times[group->n_timed++] = items[i].time;
      group->total = sts_add_saturating(group->total, items[i].time);
      group->max = MAX(group->max, items[i].time);
    }
    if (items[i].wake != STS_NO_ID && ++wakes[items[i].wake].count > group->n_readied) {
      group->n_readied++;
      group->readier = wakes[items[i].wake].readier;
      group->readier_stack = wakes[items[i].wake].stack;
    }
  }
  for (guint32 i = 0; group->n_readied > 0 && i < group->count; i++)
    if (items[i].wake != STS_NO_ID)
      wakes[items[i].wake].count = 0;
  group->p95 = sts_percentile(self->spare_times, group->n_timed, 95);
}

/* In the order of collection, which reads the capture's columns front to back. */
static void number_keys(Builder *self, const StsField *dimension) {
  StsField field = *dimension;
  g_auto(StsIdMap) ids = {0};

  if (field.side == STS_SIDE_EITHER)
    field.side = self->side;
  g_array_set_size(self->keys, 0);
  for (guint32 i = 0; i < self->collected->len; i++) {
    StsValue key =
        sts_field_get(&field, self->summary->selection, g_array_index(self->collected, StsElement, i));
    self->key[i] = sts_id_map_number(&ids, key.type == STS_VALUE_NULL ? STS_ORDER_LAST : key.number);
    if (self->key[i] == self->keys->len)
      g_array_append_val(self->keys, key);
  }
}

static int compare_groups(gconstpointer left, gconstpointer right, gpointer data) {
  const StsGroup *a = left, *b = right;

  if (a->total != b->total)
    return a->total > b->total ? -1 : 1;
  return (a->count < b->count) - (a->count > b->count);
}

/* @child_of_key is scratch: all 0 before and after. */
static void split_group(Builder *self, guint32 index, guint depth, guint32 *child_of_key) {
  GArray *groups = self->summary->groups;
  const StsGroup parent = g_array_index(groups, StsGroup, index);
  Item *items = self->items + parent.first_item;
  guint32 first_child = groups->len, next_item = parent.first_item;

  for (guint32 i = 0; i < parent.count; i++) {
    guint32 key = self->key[items[i].element];
    if (child_of_key[key] == 0) {
      child_of_key[key] = groups->len;
      g_array_append_vals(groups, &(StsGroup){g_array_index(self->keys, StsValue, key), depth}, 1);
    }
    g_array_index(groups, StsGroup, child_of_key[key]).count++;
  }
  for (guint32 i = first_child; i < groups->len; i++) {
    StsGroup *child = &g_array_index(groups, StsGroup, i);
    child->first_item = next_item;
    next_item += child->count;
    child->count = 0;
  }
  for (guint32 i = 0; i < parent.count; i++) {
    StsGroup *child = &g_array_index(groups, StsGroup, child_of_key[self->key[items[i].element]]);
    self->spare_items[child->first_item + child->count++] = items[i];
  }
  memcpy(items, self->spare_items + parent.first_item, parent.count * sizeof *items);

  for (guint32 i = first_child; i < groups->len; i++) {
    StsGroup *child = &g_array_index(groups, StsGroup, i);
    child_of_key[self->key[self->items[child->first_item].element]] = 0;
    compute_figures(self, child);
  }
  g_qsort_with_data(&g_array_index(groups, StsGroup, first_child), (int)(groups->len - first_child),
                    sizeof(StsGroup), compare_groups, NULL);
  g_array_index(groups, StsGroup, index).first_child = first_child;
  g_array_index(groups, StsGroup, index).n_children = groups->len - first_child;
}

static void build(StsSummary *summary, GArray *collected, GCancellable *cancellable) {
  g_autofree Item *items = g_new0(Item, collected->len);
  g_autofree Item *spare_items = g_new0(Item, collected->len);
  g_autofree StsTime *spare_times = g_new(StsTime, collected->len);
  g_autofree guint32 *key = g_new0(guint32, collected->len);
  g_autoptr(GArray) wakes = g_array_new(FALSE, FALSE, sizeof(Wake));
  g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(StsValue));
  Builder builder = {summary, choose_side(summary), collected, items, spare_items, spare_times, wakes, keys,
                     key};
  guint32 level_start = 0;

  measure_items(&builder);
  compute_figures(&builder, &g_array_index(summary->groups, StsGroup, 0));
  for (guint depth = 0; depth < summary->dimensions->len && !g_cancellable_is_cancelled(cancellable);
       depth++) {
    number_keys(&builder, g_ptr_array_index(summary->dimensions, depth));

    g_autofree guint32 *child_of_key = g_new0(guint32, keys->len);
    for (guint32 level_end = summary->groups->len; level_start < level_end; level_start++)
      split_group(&builder, level_start, depth, child_of_key);
  }
  g_array_set_size(summary->elements, collected->len);
  for (guint32 i = 0; i < collected->len; i++)
    g_array_index(summary->elements, StsElement, i) = g_array_index(collected, StsElement, items[i].element);
}

StsSummary *sts_summary_new(StsSelection *selection, StsItemType type, const StsField *const *dimensions,
                            guint n_dimensions, GCancellable *cancellable) {
  g_autoptr(GArray) collected = sts_list_collect(selection, type, cancellable);
  StsSummary *self = g_atomic_rc_box_new0(StsSummary);

  self->selection = sts_selection_ref(selection);
  self->type = type;
  self->dimensions = g_ptr_array_new();
  for (guint i = 0; i < n_dimensions; i++)
    g_ptr_array_add(self->dimensions, (gpointer)dimensions[i]);
  self->elements = g_array_new(FALSE, FALSE, sizeof(StsElement));
  self->groups = g_array_new(FALSE, FALSE, sizeof(StsGroup));
  g_array_append_vals(self->groups, &(StsGroup){.count = collected->len, .readier = STS_NO_THREAD}, 1);
  if (collected->len > 0)
    build(self, collected, cancellable);
  return self;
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
}

void sts_summary_unref(StsSummary *self) {
  g_atomic_rc_box_release_full(self, clear);
}
