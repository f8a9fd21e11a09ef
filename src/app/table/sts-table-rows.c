#include "sts-table-rows.h"

enum { MAX_SORTED_ON_OPENING = 500 };

/* Siblings that are shown one after another. An open row ends its stretch. */
typedef struct {
  StsSheet *siblings;
  guint32 first, n_rows;
  guint depth;
} Stretch;

struct _StsSheetRows {
  StsSheet *sorted;
  StsSheetOrder order;
  GHashTable *families; /* a source row with many children → their sorted sheet */
  GArray *stretches;
  guint32 n_rows;
};

static void clear_stretch(gpointer data) {
  sts_sheet_unref(((Stretch *)data)->siblings);
}

static Stretch *get_stretch(const StsSheetRows *self, guint index) {
  return &g_array_index(self->stretches, Stretch, index);
}

static StsSheet *sort(const StsSheetRows *self, StsSheet *sheet, StsQueryContext *context, GError **error) {
  return self->order.column < 0
             ? sts_sheet_ref(sheet)
             : sts_sheet_sort(sheet, self->order.column, self->order.descending, context, error);
}

static StsSheet *sort_children(const StsSheetRows *self, guint32 source_row) {
  g_autoptr(StsSheet) children = sts_sheet_list_children(self->sorted, source_row);

  return sort(self, children, NULL, NULL);
}

static void sort_large_families(StsSheetRows *self, StsQueryContext *context) {
  const StsSheet *sheet = self->sorted;
  g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(guint32));

  for (guint32 row = 0; row < sheet->n_rows; row++)
    g_array_append_vals(parents, &(guint32){sts_sheet_source_row(sheet, row)}, 1);
  while (parents->len > 0 && sts_query_context_check(context, NULL)) {
    guint32 parent = g_array_index(parents, guint32, parents->len - 1), first = 0;
    guint32 n_children = sheet->children(sheet->source, parent, &first);

    g_array_set_size(parents, parents->len - 1);
    for (guint32 child = first; child < first + n_children; child++)
      g_array_append_val(parents, child);
    if (n_children > MAX_SORTED_ON_OPENING)
      g_hash_table_insert(self->families, GUINT_TO_POINTER(parent), sort_children(self, parent));
  }
}

StsSheetRows *sts_sheet_rows_new(StsSheet *sheet, StsSheetOrder order, StsQueryContext *context,
                                 GError **error) {
  StsSheetRows *self = g_new0(StsSheetRows, 1);

  self->order = order;
  self->sorted = sort(self, sheet, context, error);
  if (!self->sorted) {
    g_free(self);
    return NULL;
  }
  self->n_rows = self->sorted->n_rows;
  self->families = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)sts_sheet_unref);
  self->stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
  g_array_set_clear_func(self->stretches, clear_stretch);
  g_array_append_vals(self->stretches, &(Stretch){sts_sheet_ref(self->sorted), 0, self->n_rows}, 1);
  if (sheet->children && order.column >= 0)
    sort_large_families(self, context);
  return sts_query_context_finish(context, self, sts_sheet_rows_free, error);
}

void sts_sheet_rows_free(StsSheetRows *self) {
  g_array_unref(self->stretches);
  g_hash_table_unref(self->families);
  sts_sheet_unref(self->sorted);
  g_free(self);
}

StsSheet *sts_sheet_rows_get_sorted(const StsSheetRows *self) {
  return self->sorted;
}

guint32 sts_sheet_rows_count(const StsSheetRows *self) {
  return self->n_rows;
}

/* The stretch that holds a position, which becomes the place within it. */
static guint locate(const StsSheetRows *self, guint32 *position) {
  guint index = 0;

  for (; *position >= get_stretch(self, index)->n_rows; index++)
    *position -= get_stretch(self, index)->n_rows;
  return index;
}

static gboolean is_deeper(const StsSheetRows *self, guint index, guint depth) {
  return index < self->stretches->len && get_stretch(self, index)->depth > depth;
}

StsSheetRow sts_sheet_rows_get(const StsSheetRows *self, guint32 position) {
  if (position >= self->n_rows)
    return (StsSheetRow){STS_NO_ROW};
  guint index = locate(self, &position);
  const Stretch *stretch = get_stretch(self, index);
  const StsSheet *sheet = stretch->siblings;
  guint32 source_row = sts_sheet_source_row(sheet, stretch->first + position), first_child;

  return (StsSheetRow){source_row, stretch->depth,
                       sheet->children && sheet->children(sheet->source, source_row, &first_child) > 0,
                       position == stretch->n_rows - 1 && is_deeper(self, index + 1, stretch->depth)};
}

void sts_sheet_rows_set_open(StsSheetRows *self, guint32 position, gboolean open) {
  StsSheetRow row = sts_sheet_rows_get(self, position);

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
  StsSheet *children = g_hash_table_lookup(self->families, GUINT_TO_POINTER(row.source_row));

  children = children ? sts_sheet_ref(children) : sort_children(self, row.source_row);
  stretch->n_rows = position + 1;
  if (rest.n_rows > 0) {
    sts_sheet_ref(rest.siblings);
    g_array_insert_val(self->stretches, index + 1, rest);
  }
  g_array_insert_vals(self->stretches, index + 1, &(Stretch){children, 0, children->n_rows, row.depth + 1},
                      1);
  self->n_rows += children->n_rows;
}

guint32 sts_sheet_rows_find_parent(const StsSheetRows *self, guint32 position) {
  guint32 within = position;
  guint index = locate(self, &within), depth = get_stretch(self, index)->depth;

  if (depth == 0)
    return STS_NO_ROW;
  for (position -= within; get_stretch(self, index - 1)->depth >= depth; index--)
    position -= get_stretch(self, index - 1)->n_rows;
  return position - 1;
}

guint32 sts_sheet_rows_find_child(const StsSheetRows *self, guint32 parent, guint32 source_row) {
  StsSheetRow above = sts_sheet_rows_get(self, parent);
  guint32 position = parent + 1, within = position;
  guint depth = parent == STS_NO_ROW ? 0 : above.depth + 1;

  if (position >= self->n_rows || (parent != STS_NO_ROW && !above.is_open))
    return STS_NO_ROW;
  for (guint i = locate(self, &within); i < self->stretches->len && get_stretch(self, i)->depth >= depth;
       i++) {
    const Stretch *stretch = get_stretch(self, i);

    for (guint32 row = 0; stretch->depth == depth && row < stretch->n_rows; row++)
      if (sts_sheet_source_row(stretch->siblings, stretch->first + row) == source_row)
        return position + row;
    position += stretch->n_rows;
  }
  return STS_NO_ROW;
}
