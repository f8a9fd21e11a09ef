#include "sts-result-table.h"

#include "sts-order.h"

StsResultTable *sts_result_table_new(StsCapture *capture, const StsResultColumn *columns, guint n_columns,
                                     guint32 n_rows, StsResultCellFunc cell, gpointer source,
                                     GDestroyNotify free_source) {
  StsResultTable *self = g_atomic_rc_box_new0(StsResultTable);

  self->capture = g_object_ref(capture);
  self->columns = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *columns), columns, n_columns);
  self->n_rows = n_rows;
  self->cell = cell;
  self->source = source;
  self->free_source = free_source;
  return self;
}

StsResultTable *sts_result_table_ref(StsResultTable *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  StsResultTable *self = data;

  if (self->free_source)
    self->free_source(self->source);
  g_clear_object(&self->second_capture);
  g_clear_pointer(&self->parent, sts_result_table_unref);
  g_array_unref(self->columns);
  g_object_unref(self->capture);
  g_free(self->order);
}

void sts_result_table_unref(StsResultTable *self) {
  g_atomic_rc_box_release_full(self, clear);
}

static StsResultTable *pick_source_rows(StsResultTable *self, guint32 *rows, guint32 n_rows) {
  StsResultTable *picked = sts_result_table_new(self->capture, sts_result_table_column(self, 0),
                                                self->columns->len, n_rows, self->cell, self->source, NULL);

  g_set_object(&picked->second_capture, self->second_capture);
  picked->label = self->label;
  picked->children = self->children;
  picked->order = rows;
  picked->parent = sts_result_table_ref(self->parent ? self->parent : self);
  return picked;
}

StsResultTable *sts_result_table_pick(StsResultTable *self, guint32 *rows, guint32 n_rows) {
  for (guint32 i = 0; self->order && i < n_rows; i++)
    rows[i] = self->order[rows[i]];
  return pick_source_rows(self, rows, n_rows);
}

StsResultTable *sts_result_table_list_children(StsResultTable *self, guint32 source_row) {
  guint32 first = 0, n_children = self->children(self->source, source_row, &first);
  guint32 *rows = g_new(guint32, n_children);

  for (guint32 i = 0; i < n_children; i++)
    rows[i] = first + i;
  return pick_source_rows(self, rows, n_children);
}

char *sts_result_table_label(const StsResultTable *self, guint32 source_row, guint column) {
  char *label = self->label ? self->label(self->source, source_row, column) : NULL;

  return label ? label : sts_value_label(self->capture, self->cell(self->source, source_row, column));
}

StsResultTable *sts_result_table_head(StsResultTable *self, guint32 n_rows) {
  n_rows = MIN(n_rows, self->n_rows);

  guint32 *rows = g_new(guint32, n_rows);
  for (guint32 row = 0; row < n_rows; row++)
    rows[row] = row;
  return sts_result_table_pick(self, rows, n_rows);
}

static int compare_collation_keys(gconstpointer a, gconstpointer b, gpointer data) {
  char **keys = data;

  return strcmp(keys[*(const guint32 *)a], keys[*(const guint32 *)b]);
}

/* Replaces each key, which is a value's number, by the rank of its label. Each distinct value is
 * labelled once. */
static void rank_labels(const StsResultTable *self, StsValueType type, gint64 *keys) {
  g_auto(StsIdMap) ids = {0};
  g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(guint32));

  for (guint32 row = 0; row < self->n_rows; row++) {
    if (keys[row] == STS_ORDER_LAST)
      continue;
    guint32 id = sts_id_map_number(&ids, keys[row]);
    if (id == labels->len) {
      g_autofree char *label = sts_value_label(self->capture, sts_value(type, keys[row]));
      g_autofree char *folded = g_utf8_casefold(label, -1);
      /* This collation puts "Worker 2" before "Worker 10". */
      g_ptr_array_add(labels, g_utf8_collate_key_for_filename(folded, -1));
      g_array_append_val(order, id);
    }
    keys[row] = id;
  }
  g_array_sort_with_data(order, compare_collation_keys, labels->pdata);

  g_autofree guint32 *ranks = g_new0(guint32, order->len + 1);
  for (guint32 rank = 0; rank < order->len; rank++)
    ranks[g_array_index(order, guint32, rank)] = rank;
  for (guint32 row = 0; row < self->n_rows; row++)
    if (keys[row] != STS_ORDER_LAST)
      keys[row] = ranks[keys[row]];
}

typedef struct {
  const StsResultTable *table;
  guint column;
  gint64 *keys;
  StsValueType type; /* in a tree, it can differ from level to level */
  StsPass pass;      /* has no steps, since the map tells the progress */
} Keys;

/* Percentages are not negative, so their bits order as they do. */
static void map_keys(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Keys *self = data;
  StsValueType type = STS_VALUE_NULL;

  for (guint32 row = first; row < end && sts_pass_tick(&self->pass, row); row++) {
    StsValue value = sts_result_table_get(self->table, row, self->column);
    self->keys[row] = value.type == STS_VALUE_NULL ? STS_ORDER_LAST : value.number;
    type = MAX(type, value.type);
  }
  *(StsValueType *)part = type;
}

static void merge_keys(gpointer part, gpointer data) {
  Keys *self = data;

  self->type = MAX(self->type, *(StsValueType *)part);
}

StsResultTable *sts_result_table_sort(StsResultTable *self, guint column, gboolean descending,
                                      StsQueryContext *context, GError **error) {
  static const StsMapMerge over_rows = {sizeof(StsValueType), map_keys, merge_keys};

  sts_pass_make_room(&(StsPass){context}, self->n_rows, STS_ORDER_WORKING_SIZE + sizeof(gint64));
  if (!sts_query_context_check(context, error))
    return NULL;
  g_autofree gint64 *keys = g_new(gint64, self->n_rows);
  Keys all = {self, column, keys, STS_VALUE_NULL, {context}};
  sts_query_context_map(context, self->n_rows, self->n_rows, 0.6, &over_rows, &all);
  if (!sts_query_context_check(context, error))
    return NULL;
  if (sts_value_type_is_text(all.type))
    rank_labels(self, all.type, keys);
  guint32 *order = sts_order_by_keys(keys, self->n_rows, descending, context);
  return sts_query_context_finish(context, sts_result_table_pick(self, order, self->n_rows),
                                  sts_result_table_unref, error);
}

int sts_result_table_find_column(const StsResultTable *self, const char *name) {
  g_autofree char *with_unit = g_strconcat(name, "_ns", NULL);

  for (guint i = 0; i < self->columns->len; i++) {
    const StsResultColumn *column = sts_result_table_column(self, i);
    if (sts_result_table_column_is_data(column) &&
        (g_str_equal(column->name, name) || g_str_equal(column->name, with_unit)))
      return (int)i;
  }
  return -1;
}
