#include "sts-table-rows.h"

enum { MAX_SORTED_ON_OPENING = 500 };

/* Siblings that are shown one after another. An open row ends its stretch. */
typedef struct {
  StsResultTable *siblings;
  guint32 first, n_rows;
  guint depth;
} Stretch;

struct _StsTableRows {
  StsResultTable *sorted;
  StsResultOrder order;
  GHashTable *families; /* a source row with many children → their sorted table */
  GArray *stretches;
  guint32 n_rows;
};

static void clear_stretch(gpointer data) {
  sts_result_table_unref(((Stretch *)data)->siblings);
}

static Stretch *get_stretch(const StsTableRows *self, guint index) {
  return &g_array_index(self->stretches, Stretch, index);
}

static StsResultTable *sort(const StsTableRows *self, StsResultTable *table, StsQueryContext *context,
                            GError **error) {
  return self->order.column < 0
             ? sts_result_table_ref(table)
             : sts_result_table_sort(table, self->order.column, self->order.descending, context, error);
}

static StsResultTable *sort_children(const StsTableRows *self, guint32 source_row) {
  g_autoptr(StsResultTable) children = sts_result_table_list_children(self->sorted, source_row);

  return sort(self, children, NULL, NULL);
}

static void sort_large_families(StsTableRows *self, StsQueryContext *context) {
  const StsResultTable *table = self->sorted;
  g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(guint32));

  for (guint32 row = 0; row < table->n_rows; row++)
    g_array_append_vals(parents, &(guint32){sts_result_table_source_row(table, row)}, 1);
  while (parents->len > 0 && sts_query_context_check(context, NULL)) {
    guint32 parent = g_array_index(parents, guint32, parents->len - 1), first = 0;
    guint32 n_children = table->children(table->source, parent, &first);

    g_array_set_size(parents, parents->len - 1);
    for (guint32 child = first; child < first + n_children; child++)
      g_array_append_val(parents, child);
    if (n_children > MAX_SORTED_ON_OPENING)
      g_hash_table_insert(self->families, GUINT_TO_POINTER(parent), sort_children(self, parent));
  }
}

StsTableRows *sts_table_rows_new(StsResultTable *table, StsResultOrder order, StsQueryContext *context,
                                 GError **error) {
  StsTableRows *self = g_new0(StsTableRows, 1);

  self->order = order;
  self->sorted = sort(self, table, context, error);
  if (!self->sorted) {
    g_free(self);
    return NULL;
  }
  self->n_rows = self->sorted->n_rows;
  self->families = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)sts_result_table_unref);
  self->stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
  g_array_set_clear_func(self->stretches, clear_stretch);
  g_array_append_vals(self->stretches, &(Stretch){sts_result_table_ref(self->sorted), 0, self->n_rows}, 1);
  if (table->children && order.column >= 0)
    sort_large_families(self, context);
  return sts_query_context_finish(context, self, sts_table_rows_free, error);
}

void sts_table_rows_free(StsTableRows *self) {
  g_array_unref(self->stretches);
  g_hash_table_unref(self->families);
  sts_result_table_unref(self->sorted);
  g_free(self);
}

StsResultTable *sts_table_rows_get_sorted(const StsTableRows *self) {
  return self->sorted;
}

guint32 sts_table_rows_count(const StsTableRows *self) {
  return self->n_rows;
}

/* The stretch that holds a position, which becomes the place within it. */
static guint locate(const StsTableRows *self, guint32 *position) {
  guint index = 0;

  for (; *position >= get_stretch(self, index)->n_rows; index++)
    *position -= get_stretch(self, index)->n_rows;
  return index;
}

static gboolean is_deeper(const StsTableRows *self, guint index, guint depth) {
  return index < self->stretches->len && get_stretch(self, index)->depth > depth;
}

StsTableRow sts_table_rows_get(const StsTableRows *self, guint32 position) {
  if (position >= self->n_rows)
    return (StsTableRow){STS_NO_ROW};
  guint index = locate(self, &position);
  const Stretch *stretch = get_stretch(self, index);
  const StsResultTable *table = stretch->siblings;
  guint32 source_row = sts_result_table_source_row(table, stretch->first + position), first_child;

  return (StsTableRow){source_row, stretch->depth,
                       table->children && table->children(table->source, source_row, &first_child) > 0,
                       position == stretch->n_rows - 1 && is_deeper(self, index + 1, stretch->depth)};
}

void sts_table_rows_set_open(StsTableRows *self, guint32 position, gboolean open) {
  StsTableRow row = sts_table_rows_get(self, position);

  if (!row.has_children || row.is_open == open)
    return;
  guint index = locate(self, &position);
  if (!open) {
    while (is_deeper(self, index + 1, row.depth)) {
      self->n_rows -= get_stretch(self, index + 1)->n_rows;
      g_array_remove_index(self->stretches, index + 1);
    }
    return;
  }
  Stretch *stretch = get_stretch(self, index);
  Stretch rest = {stretch->siblings, stretch->first + position + 1, stretch->n_rows - position - 1,
                  row.depth};
  StsResultTable *children = g_hash_table_lookup(self->families, GUINT_TO_POINTER(row.source_row));

  children = children ? sts_result_table_ref(children) : sort_children(self, row.source_row);
  stretch->n_rows = position + 1;
  if (rest.n_rows > 0) {
    sts_result_table_ref(rest.siblings);
    g_array_insert_val(self->stretches, index + 1, rest);
  }
  g_array_insert_vals(self->stretches, index + 1, &(Stretch){children, 0, children->n_rows, row.depth + 1},
                      1);
  self->n_rows += children->n_rows;
}

guint32 sts_table_rows_find_parent(const StsTableRows *self, guint32 position) {
  guint32 within = position;
  guint index = locate(self, &within), depth = get_stretch(self, index)->depth;

  if (depth == 0)
    return STS_NO_ROW;
  for (position -= within; get_stretch(self, index - 1)->depth >= depth; index--)
    position -= get_stretch(self, index - 1)->n_rows;
  return position - 1;
}

guint32 sts_table_rows_find_child(const StsTableRows *self, guint32 parent, guint32 source_row) {
  StsTableRow above = sts_table_rows_get(self, parent);
  guint32 position = parent + 1, within = position;
  guint depth = parent == STS_NO_ROW ? 0 : above.depth + 1;

  if (position >= self->n_rows || (parent != STS_NO_ROW && !above.is_open))
    return STS_NO_ROW;
  for (guint i = locate(self, &within); i < self->stretches->len && get_stretch(self, i)->depth >= depth;
       i++) {
    const Stretch *stretch = get_stretch(self, i);

    for (guint32 row = 0; stretch->depth == depth && row < stretch->n_rows; row++)
      if (sts_result_table_source_row(stretch->siblings, stretch->first + row) == source_row)
        return position + row;
    position += stretch->n_rows;
  }
  return STS_NO_ROW;
}
