#include "sts-why-tree.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-order.h"
#include "sts-wait-labels.h"
#include "sts-why.h"

/* A row needs a share of the time that is not idle. */
enum { MAX_TOP_ROWS = 8, MAX_ROWS_UNDER = 3, MAX_DEPTH = 5, MIN_PERCENT = 2 };

typedef struct {
  StsTime time, costliest;
  const StsLink *link; /* of the costliest chain through it */
  guint32 parent;
  gboolean is_inferred;   /* that its parent waits for it */
  gboolean has_others;    /* its chains wait for more than one file */
  gboolean is_of_several; /* it is a top row that adds up like threads */
} Node;

typedef struct {
  const StsCapture *capture;
  const StsResultTable *causes;
  gboolean folds_idle;
  GArray *nodes;  /* the first is the root */
  guint32 *order; /* the others, by parent and then from the largest */
  StsTime idle;
  GArray *rows;
} Tree;

static gboolean is_idle(const StsCapture *capture, const StsLink *link) {
  if (link->element.kind != STS_ELEMENT_STALL)
    return FALSE;
  const StsThread *thread = sts_capture_thread(capture, link->element.owner);
  guint32 row = link->element.row;
  /* A program that runs to its end waits for its children as part of its work, be it in a loop. */
  if (link->wait.kind == STS_WAIT_CHILD && thread->kind == STS_KIND_MAIN &&
      thread->runs.state[thread->runs.table.n_rows - 1] == STS_STATE_DEAD)
    return FALSE;
  /* A saved range knows who ends a stall across its end. */
  gboolean is_endless = sts_thread_stall_is_open(thread, row) && thread->runs.readier[row] == STS_NO_THREAD;
  return !sts_runs_are_held_up(&thread->runs, row, link->wait.kind) &&
         (sts_runs_have_wait_flag(&thread->runs, row, STS_WAIT_SERVES | STS_WAIT_BETWEEN_TASKS) ||
          (link->wait.kind == STS_WAIT_CONDITION && (thread->kind != STS_KIND_MAIN || is_endless)));
}

/* A module's unnamed code reads alike at any address, and so is one row. */
static guint64 hash_function(const StsCapture *capture, StsStringId function) {
  const char *name = sts_capture_string(capture, function), *offset = strstr(name, "+0x");
  g_autofree char *module = offset ? g_strndup(name, offset - name) : NULL;

  return sts_hash_mix(module ? sts_id_pair(1, g_str_hash(module)) : function + 1);
}

static void add_chain(Tree *self, StsIdMap *numbers, StsTalliedChain chain) {
  guint32 parent = 0;

  if (self->folds_idle && is_idle(self->capture, &chain.links[0])) {
    self->idle = sts_add_saturating(self->idle, chain.time);
    return;
  }
  g_array_index(self->nodes, Node, 0).time =
      sts_add_saturating(g_array_index(self->nodes, Node, 0).time, chain.time);
  for (guint i = 0; i < chain.n_links; i++) {
    const StsLink *link = &chain.links[i];
    guint64 hash = chain.hashes[i] + (link->is_running ? hash_function(self->capture, link->function) : 0);
    guint32 number =
        sts_id_map_number(numbers, sts_hash_mix(hash) / (G_GUINT64_CONSTANT(1) << 32) << 32 | parent) + 1;

    if (number == self->nodes->len)
      g_array_append_vals(self->nodes, &(Node){.parent = parent}, 1);
    Node *node = &g_array_index(self->nodes, Node, number);
    node->time = sts_add_saturating(node->time, chain.time);
    node->has_others |=
        node->link && link->wait.kind == STS_WAIT_DISK && link->wait.resource != node->link->wait.resource;
    node->is_of_several |=
        i == 0 && (chain.is_of_several || (node->link && node->link->element.owner != link->element.owner));
    if (chain.time > node->costliest) {
      node->costliest = chain.time;
      node->link = link;
      node->is_inferred = i > 0 && link[-1].is_inferred;
    }
    parent = number;
  }
}

static const Node *get_node(const Tree *self, guint32 number) {
  return &g_array_index(self->nodes, Node, number);
}

static int compare_nodes(gconstpointer left, gconstpointer right, gpointer tree) {
  const Node *a = get_node(tree, *(const guint32 *)left), *b = get_node(tree, *(const guint32 *)right);

  return a->parent != b->parent ? (a->parent > b->parent) - (a->parent < b->parent)
                                : (a->time < b->time) - (a->time > b->time);
}

static void add_row(Tree *self, guint depth, StsTime time, char *label) {
  g_array_append_vals(self->rows, &(StsWhyRow){depth, time, label}, 1);
}

/* Who had the core is known for each cause, so it holds for a row only if that is all of one cause. */
static StsThreadId find_core_holder(const Tree *self, const Node *node) {
  for (guint32 row = 0; node->link->wait.kind == STS_WAIT_CORE && row < self->causes->n_rows; row++) {
    const StsCause *cause = sts_why_get_cause(self->causes, row);
    if (cause->kind == STS_CAUSE_PREEMPTION && cause->thread == node->link->element.owner &&
        cause->time == node->time && cause->held > cause->time / 2)
      return cause->holder;
  }
  return node->link->core_holder;
}

static void add_node(Tree *self, guint depth, const Node *node) {
  StsLink link = *node->link;

  link.has_others = node->has_others;
  link.core_holder = find_core_holder(self, node);
  g_autofree char *one = sts_label_guess(sts_label_link(self->capture, &link), node->is_inferred);
  /* Translators: what a thread does, where the time is that of several threads with like names. */
  char *label = node->is_of_several ? g_strdup_printf(_("%s, as do its like"), one) : g_steal_pointer(&one);
  g_array_append_vals(self->rows, &(StsWhyRow){depth, node->time, label, link}, 1);
}

static void add_children(Tree *self, guint32 parent, guint depth) {
  StsTime floor = get_node(self, 0)->time / 100 * MIN_PERCENT, rest = 0;
  guint n_shown = 0, n_rest = 0;
  const Node *smallest = NULL;

  for (guint32 i = 0; i + 1 < self->nodes->len && get_node(self, self->order[i])->parent <= parent; i++) {
    const Node *node = get_node(self, self->order[i]);
    if (node->parent != parent)
      continue;
    if (n_shown == (depth == 0 ? MAX_TOP_ROWS : MAX_ROWS_UNDER) || (node->time < floor && n_shown > 0)) {
      rest = sts_add_saturating(rest, node->time);
      n_rest++;
      smallest = node;
      continue;
    }
    n_shown++;
    add_node(self, depth, node);
    if (depth < MAX_DEPTH && node->time >= floor)
      add_children(self, self->order[i], depth + 1);
  }
  if (!smallest || (depth > 0 && rest < floor))
    return;
  if (n_rest == 1)
    add_node(self, depth, smallest);
  else
    add_row(self, depth, rest,
            g_strdup_printf(ngettext("%u smaller cause", "%u smaller causes", n_rest), n_rest));
}

static void clear_row(gpointer row) {
  g_free(((StsWhyRow *)row)->label);
}

static GArray *build(const StsResultTable *causes, gboolean folds_idle) {
  const StsChainTally *chains = sts_why_get_chains(causes);
  g_autoptr(GArray) nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Node)), 1);
  g_auto(StsIdMap) numbers = {0};
  Tree self = {causes->capture, causes, folds_idle, nodes,
               .rows = g_array_new(FALSE, FALSE, sizeof(StsWhyRow))};

  for (guint32 i = 0; i < sts_chain_tally_count(chains); i++)
    add_chain(&self, &numbers, sts_chain_tally_get(chains, i));
  g_autofree guint32 *order = self.order = g_new(guint32, nodes->len);
  for (guint32 i = 1; i < nodes->len; i++)
    order[i - 1] = i;
  g_qsort_with_data(order, (int)nodes->len - 1, sizeof *order, compare_nodes, &self);
  g_array_set_clear_func(self.rows, clear_row);
  add_children(&self, 0, 0);
  if (self.idle > 0)
    add_row(&self, 0, self.idle, g_strdup(_("Idle: waiting for work, or for the next tick")));
  return self.rows;
}

GArray *sts_why_tree_new(const StsResultTable *causes) {
  return build(causes, TRUE);
}

GArray *sts_why_tree_new_unfolded(const StsResultTable *causes) {
  return build(causes, FALSE);
}

char *sts_why_tree_to_text(const GArray *rows, StsTime total) {
  enum { TIME_WIDTH = 9 };
  GString *text = g_string_new(NULL);

  for (guint i = 0; i < rows->len; i++) {
    const StsWhyRow *row = &g_array_index(rows, StsWhyRow, i);
    g_autofree char *time = sts_format_duration(row->time);
    g_autofree char *share = sts_label_percent(sts_percent(row->time, total));

    g_string_append_printf(text, "%*s%s %6s  %*s%s%s\n", MAX(TIME_WIDTH - (int)g_utf8_strlen(time, -1), 0),
                           "", time, share, row->depth > 0 ? 2 * ((int)row->depth - 1) : 0, "",
                           row->depth > 0 ? "└ " : "", row->label);
  }
  return g_string_free(text, FALSE);
}

StsCategory sts_link_get_category(const StsCapture *capture, const StsLink *link) {
  if (link->is_running)
    return STS_CATEGORY_EXECUTION;
  if (link->wait.kind == STS_WAIT_CORE || link->wait.kind == STS_WAIT_QUOTA)
    return STS_CATEGORY_PREEMPTION;
  if (link->element.kind == STS_ELEMENT_STALL)
    return sts_capture_thread(capture, link->element.owner)->runs.category[link->element.row];
  /* A thread can wait by spinning. */
  return link->element.kind == STS_ELEMENT_RUN ? STS_CATEGORY_SYNCHRONIZATION : STS_CATEGORY_UNKNOWN;
}
