#include "sts-csv.h"

#include <gio/gfiledescriptorbased.h>
#include <unistd.h>

#include "sts-labels.h"

enum { FLUSH_SIZE = 1 << 16 };

static void append_text_cell(GString *line, GString *cell) {
  const char *visible = cell->str + strspn(cell->str, " ");

  if (*visible && strchr("=+-@\t\r\n", *visible))
    g_string_prepend_c(cell, '\'');
  /* Some spreadsheets split at semicolons and tabs too. */
  if (!strpbrk(cell->str, ",;\t\"\r\n")) {
    g_string_append(line, cell->str);
    return;
  }
  g_string_replace(cell, "\"", "\"\"", 0);
  g_string_append_printf(line, "\"%s\"", cell->str);
}

static void spell_out(GString *cell) {
  g_autofree char *label = sts_label_text(cell->str);

  g_string_assign(cell, label);
}

/* Row STS_NO_ROW is the header. */
static void append_row(const StsResultTable *table, guint32 row, gboolean is_for_terminal, GString *text,
                       GString *cell) {
  const char *separator = "";

  for (guint i = 0; i < table->columns->len; i++) {
    const StsResultColumn *column = sts_result_table_column(table, i);

    if (!sts_result_table_column_is_data(column))
      continue;
    g_string_append(text, separator);
    separator = ",";
    if (row == STS_NO_ROW) {
      g_string_append(text, column->name);
    } else if (sts_value_type_is_text(column->type)) {
      sts_value_append_plain(table->capture, sts_result_table_get(table, row, i), g_string_truncate(cell, 0));
      if (is_for_terminal)
        spell_out(cell);
      append_text_cell(text, cell);
    } else {
      sts_value_append_plain(table->capture, sts_result_table_get(table, row, i), text);
    }
  }
  g_string_append(text, "\r\n");
}

gboolean sts_csv_write(const StsResultTable *table, GOutputStream *stream, StsQueryContext *context,
                       GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GString) cell = g_string_new(NULL);
  gboolean is_terminal = G_IS_FILE_DESCRIPTOR_BASED(stream) &&
                         isatty(g_file_descriptor_based_get_fd(G_FILE_DESCRIPTOR_BASED(stream)));
  GCancellable *cancellable = sts_query_context_get_cancellable(context);
  StsPass pass = sts_pass_begin(context, table->n_rows, 1);

  append_row(table, STS_NO_ROW, is_terminal, text, cell);
  for (guint32 row = 0; row < table->n_rows; row++) {
    append_row(table, row, is_terminal, text, cell);
    if (text->len < FLUSH_SIZE)
      continue;
    sts_pass_reach(&pass, row);
    if (!g_output_stream_write_all(stream, text->str, text->len, NULL, cancellable, error))
      return FALSE;
    g_string_truncate(text, 0);
  }
  return g_output_stream_write_all(stream, text->str, text->len, NULL, cancellable, error);
}
