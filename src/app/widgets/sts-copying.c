#include "sts-copying.h"

#include <glib/gi18n.h>

#include "sts-labels.h"

enum { MAX_COPIED_ROWS = 20000 };

typedef struct {
  StsResultTable *table;
  GArray *rows; /* guint32, of the source */
  gboolean has_header;
  GString *text;
} Job;

/* STS_NO_ROW is the header. */
static void append_row(const StsResultTable *table, guint32 source_row, GString *text) {
  const char *separator = "";

  for (guint i = 0; i < table->columns->len; i++) {
    const char *title = sts_result_table_column(table, i)->label;
    g_autofree char *label = !title                     ? NULL
                             : source_row == STS_NO_ROW ? g_strdup(_(title))
                                                        : sts_result_table_label(table, source_row, i);
    if (label) {
      /* As in CSV, text must not become a spreadsheet's formula. */
      gboolean is_formula =
          sts_value_type_is_text(sts_result_table_column(table, i)->type) && *label && strchr("=+-@", *label);
      g_string_append_printf(text, "%s%s%s", separator, is_formula ? "'" : "", label);
      separator = "\t";
    }
  }
  g_string_append_c(text, '\n');
}

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;

  if (job->has_header)
    append_row(job->table, STS_NO_ROW, job->text);
  for (guint i = 0; i < job->rows->len; i++)
    append_row(job->table, g_array_index(job->rows, guint32, i), job->text);
}

static void finish_job(gpointer pane, gpointer data) {
  Job *job = data;
  StsSession *session = STS_PANE(pane)->session;
  guint n_rows = job->rows->len;

  gdk_clipboard_set_text(gtk_widget_get_clipboard(pane), job->text->str);
  if (n_rows == MAX_COPIED_ROWS)
    sts_session_notify(session, _("Copied the first %'u rows; an export has them all"), n_rows);
  else
    sts_session_notify(session, ngettext("Copied %u row", "Copied %u rows", n_rows), n_rows);
}

static void clear_job(gpointer data) {
  Job *job = data;

  sts_result_table_unref(job->table);
  g_array_unref(job->rows);
  g_string_free(job->text, TRUE);
}

void sts_copy_rows(StsQuery *slot, StsPane *pane, StsTableView *view, gboolean all) {
  static const StsQueryType query = {run_job, finish_job, clear_job, sizeof(Job)};
  g_autoptr(GArray) rows = sts_table_view_list_rows(view, all ? MAX_COPIED_ROWS : 0);
  guint32 selected = sts_table_view_get_selected(view);

  if (!all && selected != STS_NO_ROW)
    g_array_append_val(rows, selected);
  if (rows->len == 0)
    sts_session_notify(pane->session, _("There is no row to copy"));
  else
    sts_query_start(slot, &query, pane,
                    &(Job){sts_result_table_ref(sts_table_view_get_table(view)), g_steal_pointer(&rows), all,
                           g_string_new(NULL)});
}

void sts_copy_text(StsPane *pane, StsRange range, const char *text) {
  const StsCapture *capture = pane->session->capture;
  GtkWindow *window = GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(pane)));

  range = sts_range_intersect(range, capture->range);
  g_autofree char *time =
      sts_range_length(range) > 0 ? sts_label_range(capture, range) : sts_label_time(capture, range.start);
  g_autofree char *whole = g_strdup_printf(
      "%s, %s\n%s", pane->session->name ? pane->session->name : gtk_window_get_title(window), time, text);

  gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(pane)), whole);
  sts_session_notify(pane->session, _("Copied as text"));
}
