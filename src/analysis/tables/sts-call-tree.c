#include "sts-call-tree.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-list.h"
#include "sts-thread-map.h"

const StsTerm sts_tree_sources[] = {
    [STS_TREE_STALLS] = {"stalls", N_("Stalled Time by Switch-Out Stack")},
    [STS_TREE_READIERS] = {"readiers", N_("Stalled Time by Readier’s Stack")},
    [STS_TREE_SAMPLES] = {"samples", N_("Samples")},
    {0},
};

typedef struct {
  gint64 weight, count, estimated;
} Load;

static void weigh_stalls(const StsSelection *selection, StsThreadId id, StsTreeSource source, Load *loads) {
  const StsThread *thread = sts_capture_thread(selection->capture, id);
  const StsStackId *stacks = source == STS_TREE_STALLS ? thread->runs.stack : thread->runs.readier_stack;
  StsSelectionCursor cursor = sts_selection_cursor(selection, id);
  StsInferences borrows = source == STS_TREE_STALLS ? STS_INFERRED_STACK : STS_INFERRED_READIER_STACK;
  guint32 row, end;

  for (sts_selection_find_runs(selection, id, &row, &end); row < end; row++) {
    StsTime time = sts_selection_cursor_overlap_stall(&cursor, thread, row);
    gboolean by_interrupt = source == STS_TREE_READIERS && thread->runs.readier[row] == STS_INTERRUPT;
    Load *load = &loads[by_interrupt ? selection->capture->stacks.table.n_rows
                        : stacks     ? stacks[row]
                                     : STS_NO_STACK];
    load->weight += time;
    load->count += time > 0;
    load->estimated += STS_SPARSE_GET(&thread->runs, inferred, row) & borrows ? time : 0;
  }
}

typedef struct {
  const StsSelection *selection;
  StsTreeSource source;
  Load *loads;
  gsize n_loads;
  StsQueryContext *context;
} Scales;

static void map_threads(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Scales *self = data;
  Load *loads = *(Load **)part = g_new0(Load, self->n_loads);

  for (StsThreadId id = first; id < end && sts_query_context_check(self->context, NULL); id++)
    weigh_stalls(self->selection, id, self->source, loads);
}

static void merge_threads(gpointer part, gpointer data) {
  const Scales *self = data;
  g_autofree Load *loads = *(Load **)part;

  for (gsize i = 0; i < self->n_loads; i++) {
    self->loads[i].weight += loads[i].weight;
    self->loads[i].count += loads[i].count;
    self->loads[i].estimated += loads[i].estimated;
  }
}

/* A Load for each of the capture's stacks, and a last one for interrupts, whose stacks are mostly of
 * whatever they interrupted. */
static Load *weigh_stacks(StsSelection *selection, StsTreeSource source, StsQueryContext *context) {
  const StsCapture *capture = selection->capture;
  gsize n_loads = (gsize)capture->stacks.table.n_rows + 1;
  Load *loads = g_new0(Load, n_loads);

  if (source != STS_TREE_SAMPLES) {
    static const StsMapMerge over_threads = {sizeof(Load *), map_threads, merge_threads};
    enum { FEW_STACKS = 4096 };
    /* Each part has a load for every stack, so with many stacks it takes more events to be worth it. */
    guint64 n_events = sts_selection_estimate_events(selection) / (n_loads / FEW_STACKS + 1);

    sts_map_threads((StsThreadWork){capture, n_events, selection->intervals}, context, 0.9, &over_threads,
                    &(Scales){selection, source, loads, n_loads, context});
    return loads;
  }
  g_autoptr(GArray) samples = sts_list_collect(selection, STS_ITEMS_SAMPLES, context, NULL);
  for (guint i = 0; samples && i < samples->len; i++) {
    Load *load = &loads[capture->samples.stack[g_array_index(samples, StsElement, i).row]];
    load->count = ++load->weight;
  }
  return loads;
}

/* Fills @frames with the stack's frames, innermost first. No stack is one frame with no name. */
static void list_frames(const StsStacks *stacks, StsStackId stack, gboolean hide_system, GPtrArray *frames) {
  gboolean only_program =
      hide_system &&
      sts_stacks_top(stacks, sts_stacks_skip_system(stacks, stack))->origin == STS_FRAME_PROGRAM;

  g_ptr_array_set_size(frames, 0);
  do {
    if (!only_program || sts_stacks_top(stacks, stack)->origin == STS_FRAME_PROGRAM)
      g_ptr_array_add(frames, (gpointer)sts_stacks_top(stacks, stack));
    stack = stacks->parent[stack];
  } while (stack != STS_NO_STACK);
}

static void add_stack(GArray *nodes, StsIdMap *children, const GPtrArray *frames, gboolean bottom_up,
                      Load load) {
  guint32 index = 0;

  for (guint i = 0;; i++) {
    g_array_index(nodes, StsCallNode, index).total += load.weight;
    g_array_index(nodes, StsCallNode, index).count += load.count;
    g_array_index(nodes, StsCallNode, index).estimated += load.estimated;
    if (i == frames->len)
      break;
    const StsFrame *frame = g_ptr_array_index(frames, bottom_up ? i : frames->len - 1 - i);
    guint32 child = sts_id_map_number(children, sts_id_pair(index, frame->function)) + 1;
    if (child == nodes->len) {
      g_array_append_vals(nodes, &(StsCallNode){frame->function, frame->origin, index}, 1);
      g_array_index(nodes, StsCallNode, index).n_children++;
    }
    index = child;
  }
  g_array_index(nodes, StsCallNode, index).self += load.weight;
}

static int compare_by_parent(gconstpointer left, gconstpointer right, gpointer data) {
  const StsCallNode *nodes = data, *a = &nodes[*(const guint32 *)left], *b = &nodes[*(const guint32 *)right];

  if (a->parent != b->parent)
    return a->parent < b->parent ? -1 : 1;
  return (a->total < b->total) - (a->total > b->total);
}

/* Renumbers the nodes so that siblings are together. */
static GArray *arrange(const GArray *unordered) {
  const StsCallNode *nodes = (const StsCallNode *)unordered->data;
  g_autofree guint32 *order = g_new0(guint32, unordered->len);
  g_autofree guint32 *place = g_new0(guint32, unordered->len);
  GArray *arranged = g_array_sized_new(FALSE, FALSE, sizeof *nodes, unordered->len);

  for (guint32 i = 0; i < unordered->len; i++)
    order[i] = i;
  g_qsort_with_data(order + 1, (int)unordered->len - 1, sizeof *order, compare_by_parent, (gpointer)nodes);
  for (guint32 i = 0; i < unordered->len; i++) {
    place[order[i]] = i;
    g_array_append_val(arranged, nodes[order[i]]);
  }
  for (guint32 i = unordered->len - 1; i > 0; i--) {
    StsCallNode *node = &g_array_index(arranged, StsCallNode, i);
    node->parent = place[node->parent];
    g_array_index(arranged, StsCallNode, node->parent).first_child = i;
  }
  return arranged;
}

StsCallTree *sts_call_tree_new(StsSelection *selection, StsTreeOptions options, StsQueryContext *context,
                               GError **error) {
  const StsStacks *stacks = &selection->capture->stacks;
  g_autofree Load *loads = weigh_stacks(selection, options.source, context);
  g_autoptr(GArray) nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(StsCallNode)), 1);
  g_autoptr(GPtrArray) frames = g_ptr_array_new();
  g_auto(StsIdMap) children = {0};
  StsCallTree *self = g_atomic_rc_box_new0(StsCallTree);

  for (StsStackId stack = 0; stack < stacks->table.n_rows; stack++) {
    if (loads[stack].weight == 0 || !sts_query_context_check(context, NULL))
      continue;
    list_frames(stacks, stack, options.hide_system, frames);
    add_stack(nodes, &children, frames, options.bottom_up, loads[stack]);
  }
  Load interrupts = loads[stacks->table.n_rows];
  if (interrupts.weight > 0) {
    StsCallNode *root = &g_array_index(nodes, StsCallNode, 0);
    root->total += interrupts.weight;
    root->count += interrupts.count;
    root->n_children++;
    g_array_append_vals(nodes,
                        &(StsCallNode){.origin = STS_FRAME_KERNEL,
                                       .total = interrupts.weight,
                                       .self = interrupts.weight,
                                       .count = interrupts.count},
                        1);
  }
  *self = (StsCallTree){g_object_ref(selection->capture), options, arrange(nodes)};
  return sts_query_context_finish(context, self, sts_call_tree_unref, error);
}

StsCallTree *sts_call_tree_ref(StsCallTree *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  StsCallTree *self = data;

  g_array_unref(self->nodes);
  g_object_unref(self->capture);
}

void sts_call_tree_unref(StsCallTree *self) {
  g_atomic_rc_box_release_full(self, clear);
}

static gboolean is_interrupt(const StsCallTree *self, guint32 index) {
  return sts_call_tree_node(self, index)->function == STS_NO_STRING &&
         sts_call_tree_node(self, index)->origin == STS_FRAME_KERNEL;
}

char *sts_call_tree_label_node(const StsCallTree *self, guint32 index) {
  StsStringId function = sts_call_tree_node(self, index)->function;

  if (function == STS_NO_STRING)
    return g_strdup(index == 0 ? _("All") : is_interrupt(self, index) ? _("Interrupt") : _("No stack"));
  return sts_label_text(sts_capture_string(self->capture, function));
}

StsValue sts_call_tree_weigh(const StsCallTree *self, gint64 weight) {
  return sts_value(self->options.source == STS_TREE_SAMPLES ? STS_VALUE_COUNT : STS_VALUE_DURATION, weight);
}

void sts_call_tree_append_folded(const StsCallTree *self, guint32 index, GString *text) {
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(StsStringId));

  if (sts_call_tree_node(self, index)->self == 0)
    return;
  for (guint32 node = index; node != 0; node = sts_call_tree_node(self, node)->parent)
    g_array_append_val(path, sts_call_tree_node(self, node)->function);
  for (guint i = path->len; i-- > 0;) {
    StsStringId function = g_array_index(path, StsStringId, i);
    g_autofree char *name = sts_label_text(function ? sts_capture_string(self->capture, function)
                                           : is_interrupt(self, index) ? "[interrupt]"
                                                                       : "[no stack]");
    /* The format has no way to quote its separator. */
    g_string_append(text, g_strdelimit(name, ";", ':'));
    g_string_append_c(text, i > 0 ? ';' : ' ');
  }
  g_string_append_printf(text, "%" G_GINT64_FORMAT "\n", sts_call_tree_node(self, index)->self);
}

enum { COLUMN_FUNCTION, COLUMN_TOTAL, COLUMN_SHARE, COLUMN_SELF, COLUMN_COUNT, COLUMN_ESTIMATED };

static StsValue get_cell(gconstpointer data, guint32 row, guint column) {
  const StsCallTree *self = data;
  const StsCallNode *node = sts_call_tree_node(self, row);
  const StsValue cells[] = {
      [COLUMN_FUNCTION] = sts_value_text(sts_capture_string(self->capture, node->function)),
      [COLUMN_TOTAL] = sts_call_tree_weigh(self, node->total),
      [COLUMN_SHARE] = sts_value_percent(sts_percent(node->total, sts_call_tree_node(self, 0)->total)),
      [COLUMN_SELF] = node->self > 0 ? sts_call_tree_weigh(self, node->self) : STS_NULL_VALUE,
      [COLUMN_COUNT] = sts_value(STS_VALUE_COUNT, node->count),
      [COLUMN_ESTIMATED] = sts_value_percent(sts_percent(node->estimated, node->total)),
  };

  return cells[column];
}

static char *label_cell(gconstpointer self, guint32 row, guint column) {
  return column == COLUMN_FUNCTION ? sts_call_tree_label_node(self, row) : NULL;
}

static guint32 get_children(gconstpointer self, guint32 row, guint32 *first) {
  *first = sts_call_tree_node(self, row)->first_child;
  return sts_call_tree_node(self, row)->n_children;
}

StsResultTable *sts_call_tree_list(StsCallTree *self) {
  StsValueType weight = sts_call_tree_weigh(self, 0).type;
  const StsResultColumn columns[] = {
      [COLUMN_FUNCTION] = {"function", N_("Function"), STS_VALUE_STACK},
      [COLUMN_TOTAL] = {"total", N_("Total"), weight},
      [COLUMN_SHARE] = {"percent", N_("Share"), STS_VALUE_PERCENT},
      /* Bottom up, a path ends at the outermost frame, which is nobody's own time. */
      [COLUMN_SELF] = {"self", self->options.bottom_up ? NULL : N_("Own"), weight},
      [COLUMN_COUNT] = {"count", weight == STS_VALUE_COUNT ? NULL : N_("Stalls"), STS_VALUE_COUNT},
      [COLUMN_ESTIMATED] = {"estimated_percent",
                            sts_call_tree_node(self, 0)->estimated > 0 ? N_("Estimated") : NULL,
                            STS_VALUE_PERCENT},
  };
  g_autoptr(StsResultTable) all =
      sts_result_table_new(self->capture, columns, G_N_ELEMENTS(columns), self->nodes->len, get_cell,
                           sts_call_tree_ref(self), (GDestroyNotify)sts_call_tree_unref);

  all->label = label_cell;
  all->children = get_children;
  return sts_result_table_list_children(all, 0);
}
