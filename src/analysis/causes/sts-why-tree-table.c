#include "sts-why-tree-table.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-why.h"

static const StsResultColumn columns[] = {
    {"cause", N_("Cause"), STS_VALUE_TEXT},
    {"time_ns", N_("Time"), STS_VALUE_DURATION},
    {"percent", N_("Share"), STS_VALUE_PERCENT},
};

/* A row of the table's source, in which each one's children lie together. */
typedef struct {
  guint32 row, first_child, n_children;
} Place;

typedef struct {
  StsResultTable *causes;
  GArray *rows, *places;
} Source;

static void source_free(gpointer data) {
  Source *source = data;

  sts_result_table_unref(source->causes);
  g_array_unref(source->rows);
  g_array_unref(source->places);
  g_free(source);
}

static const StsWhyRow *get_row(const Source *source, guint32 source_row) {
  return &g_array_index(source->rows, StsWhyRow, g_array_index(source->places, Place, source_row).row);
}

static StsValue get_cell(gconstpointer data, guint32 source_row, guint column) {
  const Source *source = data;
  const StsWhyRow *row = get_row(source, source_row);
  const StsValue cells[G_N_ELEMENTS(columns)] = {
      sts_value_text(row->label),
      sts_value(STS_VALUE_DURATION, row->time),
      sts_value_percent(sts_percent(row->time, sts_why_get_total(source->causes))),
  };

  return cells[column];
}

static guint32 get_children(gconstpointer data, guint32 source_row, guint32 *first) {
  const Place *place = &g_array_index(((const Source *)data)->places, Place, source_row);

  *first = place->first_child;
  return place->n_children;
}

/* Appends the rows of @depth from @first on, until one lies further out, and returns their number. */
static guint32 place_siblings(const Source *source, guint32 first, guint depth) {
  const GArray *rows = source->rows;
  guint32 n_before = source->places->len;

  for (guint32 i = first; i < rows->len && g_array_index(rows, StsWhyRow, i).depth >= depth; i++)
    if (g_array_index(rows, StsWhyRow, i).depth == depth)
      g_array_append_vals(source->places, &(Place){i}, 1);
  return source->places->len - n_before;
}

StsResultTable *sts_why_tree_table_new(StsResultTable *causes, GArray *rows) {
  Source source = {sts_result_table_ref(causes), rows, g_array_new(FALSE, FALSE, sizeof(Place))};
  guint32 n_outermost = place_siblings(&source, 0, 0);

  for (guint32 i = 0; i < source.places->len; i++) {
    Place place = {g_array_index(source.places, Place, i).row, source.places->len};
    place.n_children = place_siblings(&source, place.row + 1, get_row(&source, i)->depth + 1);
    g_array_index(source.places, Place, i) = place;
  }
  StsResultTable *table = sts_result_table_new(causes->capture, columns, G_N_ELEMENTS(columns), n_outermost,
                                               get_cell, g_memdup2(&source, sizeof source), source_free);
  table->children = get_children;
  return table;
}

static const Source *get_source(const StsResultTable *table) {
  g_assert(table->cell == get_cell);

  return table->source;
}

const StsWhyRow *sts_why_tree_table_get(const StsResultTable *table, guint32 source_row) {
  return get_row(get_source(table), source_row);
}

const GArray *sts_why_tree_table_get_rows(const StsResultTable *table) {
  return get_source(table)->rows;
}

StsResultTable *sts_why_tree_table_get_causes(const StsResultTable *table) {
  return get_source(table)->causes;
}
