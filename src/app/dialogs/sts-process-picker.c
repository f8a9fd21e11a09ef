#include "sts-process-picker.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "sts-processes.h"
#include "sts-query.h"
#include "sts-widgets.h"

enum { MAX_ROWS = 60 };

G_DECLARE_FINAL_TYPE(StsProcessPicker, sts_process_picker, STS, PROCESS_PICKER, AdwWindow)

struct _StsProcessPicker {
  AdwWindow parent_instance;
  GtkEditable *search;
  GtkListBox *list;
  GtkLabel *summary;

  StsProcessChosenFunc chosen;
  StsQuery query;
  GArray *processes; /* NULL until they are listed */
};

G_DEFINE_FINAL_TYPE(StsProcessPicker, sts_process_picker, ADW_TYPE_WINDOW)

static void add_row(StsProcessPicker *self, StsRunningProcess *process) {
  g_autofree char *id = process->is_own ? g_strdup_printf("%d", process->pid)
                                        : g_strdup_printf("%s · %d", process->user, process->pid);
  g_autofree char *spoken = g_strjoin(", ", process->name, id, process->command, NULL);
  GtkWidget *row = sts_choice_row_new(process->name, process->command);

  adw_action_row_add_suffix(ADW_ACTION_ROW(row),
                            g_object_new(GTK_TYPE_LABEL, "label", id, "css-classes",
                                         (const char *[]){"dim-label", "numeric", NULL}, NULL));
  /* The recorder refuses it, and then says what to do. */
  if (!process->is_own && geteuid() != 0)
    gtk_widget_add_css_class(row, "dim-label");
  gtk_accessible_reset_relation(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  sts_set_name(row, spoken);
  g_object_set_data(G_OBJECT(row), "process", process);
  gtk_list_box_append(self->list, row);
}

static void fill(StsProcessPicker *self) {
  if (!self->processes)
    return;
  g_autofree char *folded = g_utf8_casefold(gtk_editable_get_text(self->search), -1);
  g_auto(GStrv) words = g_strsplit(folded, " ", -1);
  guint n_found = 0;

  sts_list_box_clear(self->list);
  for (guint i = 0; i < self->processes->len; i++) {
    StsRunningProcess *process = &g_array_index(self->processes, StsRunningProcess, i);
    if (sts_running_process_matches(process, (const char *const *)words) && n_found++ < MAX_ROWS)
      add_row(self, process);
  }
  g_autofree char *summary =
      n_found > MAX_ROWS
          ? g_strdup_printf(_("The first %d of %u processes; search for the others"), MAX_ROWS, n_found)
          : g_strdup_printf(ngettext("%u process", "%u processes", n_found), n_found);
  gtk_label_set_text(self->summary, summary);
}

static void on_row_activated(StsProcessPicker *self, GObject *row) {
  const StsRunningProcess *process = g_object_get_data(row, "process");

  self->chosen(gtk_window_get_transient_for(GTK_WINDOW(self)), process->pid, process->name);
  gtk_window_destroy(GTK_WINDOW(self));
}

/* The list follows the typing only after a pause. */
static void on_search_entered(StsProcessPicker *self) {
  fill(self);
  GtkListBoxRow *first = gtk_list_box_get_row_at_index(self->list, 0);
  if (first)
    on_row_activated(self, G_OBJECT(first));
}

static void list_processes(gpointer job, StsQueryContext *context, GError **error) {
  *(GArray **)job = sts_processes_list();
}

static void take_processes(gpointer owner, gpointer job) {
  StsProcessPicker *self = owner;

  sts_list_box_clear(self->list);
  g_clear_pointer(&self->processes, g_array_unref);
  self->processes = g_steal_pointer((GArray **)job);
  fill(self);
}

static void clear_processes(gpointer job) {
  g_clear_pointer((GArray **)job, g_array_unref);
}

static void on_refresh(GtkWidget *widget, const char *action, GVariant *parameter) {
  static const StsQueryType query = {list_processes, take_processes, clear_processes, sizeof(GArray *)};

  sts_query_start(&STS_PROCESS_PICKER(widget)->query, &query, widget, &(GArray *){NULL});
}

static void sts_process_picker_dispose(GObject *object) {
  StsProcessPicker *self = STS_PROCESS_PICKER(object);

  sts_query_cancel(&self->query);
  g_clear_pointer(&self->processes, g_array_unref);
  G_OBJECT_CLASS(sts_process_picker_parent_class)->dispose(object);
}

static void sts_process_picker_class_init(StsProcessPickerClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = sts_process_picker_dispose;
  gtk_widget_class_install_action(widget_class, "picker.refresh", NULL, on_refresh);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_F5, 0, "picker.refresh", NULL);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource(widget_class, STS_UI("sts-process-picker.ui"));
  STS_BIND(klass, StsProcessPicker, search);
  STS_BIND(klass, StsProcessPicker, list);
  STS_BIND(klass, StsProcessPicker, summary);
  STS_CALLBACK(klass, fill);
  STS_CALLBACK(klass, on_row_activated);
  STS_CALLBACK(klass, on_search_entered);
  STS_CALLBACK(klass, gtk_window_close);
}

static void sts_process_picker_init(StsProcessPicker *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

void sts_process_picker_show(GtkWindow *parent, StsProcessChosenFunc chosen) {
  StsProcessPicker *self = g_object_new(sts_process_picker_get_type(), "transient-for", parent, NULL);

  self->chosen = chosen;
  on_refresh(GTK_WIDGET(self), NULL, NULL);
  gtk_window_present(GTK_WINDOW(self));
  gtk_widget_grab_focus(GTK_WIDGET(self->search));
}
