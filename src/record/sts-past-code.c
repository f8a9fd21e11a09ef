#include "sts-past-code.h"

typedef struct {
  GQueue records; /* oldest first */
  GTree *links;   /* of that queue, by their records' extents */
} Process;

struct _StsPastCode {
  GHashTable *processes; /* by pid */
};

static void process_free(gpointer data) {
  Process *process = data;

  g_tree_unref(process->links);
  g_queue_clear_full(&process->records, g_free);
  g_free(process);
}

StsPastCode *sts_past_code_new(void) {
  StsPastCode *self = g_new(StsPastCode, 1);

  self->processes = g_hash_table_new_full(NULL, NULL, NULL, process_free);
  return self;
}

void sts_past_code_free(StsPastCode *self) {
  g_hash_table_unref(self->processes);
  g_free(self);
}

static int compare_extents(gconstpointer left, gconstpointer right) {
  const StsCodeRecord *a = left, *b = right;

  return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                              : (a->length > b->length) - (a->length < b->length);
}

/* Those that @record covers whole. */
static void remove_covered(Process *process, const StsCodeRecord *record) {
  StsCodeRecord from = {.start = record->start};

  for (GTreeNode *node; (node = g_tree_lower_bound(process->links, &from));) {
    const StsCodeRecord *old = g_tree_node_key(node);
    GList *link = g_tree_node_value(node);
    if (old->start - record->start >= record->length)
      return;
    from = (StsCodeRecord){.start = old->start, .length = old->length + 1};
    if (old->length > record->length - (old->start - record->start))
      continue;
    g_tree_remove(process->links, old);
    g_free(link->data);
    g_queue_delete_link(&process->records, link);
  }
}

void sts_past_code_add(StsPastCode *self, const StsAnyRecord *record) {
  gpointer pid = GINT_TO_POINTER(record->head.pid);

  if (sts_record_ends_program(record))
    g_hash_table_remove(self->processes, pid);
  if (record->head.type != STS_RECORD_CODE || record->code.length == 0)
    return;
  Process *process = g_hash_table_lookup(self->processes, pid);
  if (!process) {
    process = g_memdup2(&(Process){.links = g_tree_new(compare_extents)}, sizeof *process);
    g_hash_table_insert(self->processes, pid, process);
  }
  remove_covered(process, &record->code);
  if (record->code.length == G_MAXUINT64)
    return;
  g_queue_push_tail(&process->records, g_memdup2(record, record->head.size));
  g_tree_insert(process->links, process->records.tail->data, process->records.tail);
}

void sts_past_code_foreach(const StsPastCode *self, GFunc visit, gpointer data) {
  GHashTableIter iterator;
  gpointer process;

  g_hash_table_iter_init(&iterator, self->processes);
  while (g_hash_table_iter_next(&iterator, NULL, &process))
    g_queue_foreach(&((Process *)process)->records, visit, data);
}
