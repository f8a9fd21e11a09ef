#include "sts-table-pane.h"

#include <glib/gi18n.h>

#include "sts-csv.h"
#include "sts-list.h"
#include "sts-widgets.h"

G_DEFINE_ABSTRACT_TYPE(StsTablePane, sts_table_pane, STS_TYPE_PANE)

static StsTablePaneClass *get_class(StsTablePane *self) {
  return G_TYPE_INSTANCE_GET_CLASS(self, STS_TYPE_TABLE_PANE, StsTablePaneClass);
}

typedef struct {
  StsSelection *selection;
  StsSheetMakerFunc make;
  gpointer options;
  StsItemType items;

  StsSheet *sheet;
  char *when_empty;
} LoadJob;

static void run_load(gpointer data, GCancellable *cancellable) {
  LoadJob *job = data;

  job->sheet = job->make(job->selection, job->options, cancellable);
  if (job->sheet->n_rows == 0)
    job->when_empty = sts_list_explain_empty(job->selection, job->items, cancellable);
}

static void finish_load(gpointer owner, gpointer data) {
  StsTablePane *self = owner;
  LoadJob *job = data;

  sts_sheet_view_show(self->view, job->sheet, job->when_empty);
  if (get_class(self)->shown)
    get_class(self)->shown(self, job->sheet);
}

static void clear_load(gpointer data) {
  LoadJob *job = data;

  sts_selection_unref(job->selection);
  g_clear_pointer(&job->sheet, sts_sheet_unref);
  g_free(job->options);
  g_free(job->when_empty);
}

void sts_table_pane_load(StsTablePane *self, StsSheetMakerFunc make, gconstpointer options,
                         gsize options_size, StsItemType items) {
  static const StsQueryType load_query = {run_load, finish_load, clear_load, sizeof(LoadJob)};

  sts_query_start(&self->pane.query, &load_query, self,
                  &(LoadJob){sts_selection_ref(self->pane.session->shares->selection), make,
                             g_memdup2(options, options_size), items});
}

typedef struct {
  StsSheet *sheet;
  GFile *file;
  GError *error;
} ExportJob;

/* An export outlives its pane, so it takes no notice of @cancellable. */
static void run_export(gpointer data, GCancellable *cancellable) {
  /* Without this mark, spreadsheets take the text for a legacy encoding. */
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  ExportJob *job = data;
  g_autoptr(GCancellable) abandon = g_cancellable_new();
  g_autoptr(GOutputStream) stream =
      G_OUTPUT_STREAM(g_file_replace(job->file, NULL, FALSE, G_FILE_CREATE_NONE, NULL, &job->error));

  if (!stream)
    return;
  /* A cancelled close leaves an existing file as it was. */
  if (!g_output_stream_write_all(stream, byte_order_mark, strlen(byte_order_mark), NULL, NULL, &job->error) ||
      !sts_csv_write(job->sheet, stream, NULL, &job->error))
    g_cancellable_cancel(abandon);
  g_output_stream_close(stream, abandon, job->error ? NULL : &job->error);
}

static void finish_export(gpointer owner, gpointer data) {
  ExportJob *job = data;

  if (job->error)
    sts_session_notify(STS_PANE(owner)->session, _("Could not export: %s"), job->error->message);
  else
    sts_session_notify(STS_PANE(owner)->session,
                       ngettext("Exported %u row", "Exported %u rows", job->sheet->n_rows),
                       job->sheet->n_rows);
}

static void clear_export(gpointer data) {
  ExportJob *job = data;

  sts_sheet_unref(job->sheet);
  g_object_unref(job->file);
  g_clear_error(&job->error);
}

static void export_to(gpointer owner, GFile *file) {
  static const StsQueryType export_query = {run_export, finish_export, clear_export, sizeof(ExportJob)};
  StsTablePane *self = owner;
  StsSheet *sheet = get_class(self)->get_export ? get_class(self)->get_export(self)
                                                : sts_sheet_ref(sts_sheet_view_get_sorted(self->view));

  sts_query_start(&self->export_query, &export_query, self, &(ExportJob){sheet, g_object_ref(file)});
}

static void on_export(GtkWidget *widget, const char *action, GVariant *parameter) {
  if (sts_sheet_view_get_sheet(STS_TABLE_PANE(widget)->view))
    sts_choose_file(widget, GTK_FILE_CHOOSER_ACTION_SAVE, _("Export as CSV"), _("table.csv"), export_to);
}

static void on_copy(GtkWidget *widget, const char *action, GVariant *parameter) {
  guint n_rows = sts_sheet_view_copy(STS_TABLE_PANE(widget)->view, g_str_equal(action, "table.copy-all"));

  sts_session_notify(STS_PANE(widget)->session, ngettext("Copied %u row", "Copied %u rows", n_rows), n_rows);
}

static void sts_table_pane_constructed(GObject *object) {
  StsTablePane *self = STS_TABLE_PANE(object);
  g_autoptr(GMenu) menu = g_menu_new();

  G_OBJECT_CLASS(sts_table_pane_parent_class)->constructed(object);
  g_menu_append(menu, _("_Copy Row"), "table.copy");
  g_menu_append(menu, _("Copy _Table"), "table.copy-all");
  g_menu_append(menu, _("_Export as CSV…"), "table.export");
  sts_sheet_view_set_menu(self->view, G_MENU_MODEL(menu));
}

static void sts_table_pane_dispose(GObject *object) {
  sts_query_cancel(&STS_TABLE_PANE(object)->export_query);
  G_OBJECT_CLASS(sts_table_pane_parent_class)->dispose(object);
}

void sts_table_pane_class_set_template(gpointer klass, const char *resource) {
  gtk_widget_class_set_template_from_resource(klass, resource);
  STS_BIND(klass, StsTablePane, view);
}

static void sts_table_pane_class_init(StsTablePaneClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->constructed = sts_table_pane_constructed;
  G_OBJECT_CLASS(klass)->dispose = sts_table_pane_dispose;
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_SELECTION;
  g_type_ensure(STS_TYPE_SHEET_VIEW);
  gtk_widget_class_install_action(widget_class, "table.copy", NULL, on_copy);
  gtk_widget_class_install_action(widget_class, "table.copy-all", NULL, on_copy);
  gtk_widget_class_install_action(widget_class, "table.export", NULL, on_export);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "table.copy", NULL);
}

static void sts_table_pane_init(StsTablePane *self) {
}
