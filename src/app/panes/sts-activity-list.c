/* A row for each slow query of the session and its panes, with its progress and a button that stops it. */
#include <glib/gi18n.h>

#include "sts-panes.h"
#include "sts-widgets.h"

enum { MAX_ROWS = 5 };

typedef struct {
  guint id;
  GtkWidget *box, *label, *bar, *button;
} Row;

struct _StsActivityList {
  StsPane pane;
  Row rows[MAX_ROWS];
};

G_DEFINE_FINAL_TYPE(StsActivityList, sts_activity_list, STS_TYPE_PANE)

static gboolean is_own(StsActivityList *self, gpointer owner) {
  if (!GTK_IS_WIDGET(owner))
    return owner == self->pane.session;

  GtkWidget *pane = gtk_widget_get_ancestor(owner, STS_TYPE_PANE);
  return pane && STS_PANE(pane)->session == self->pane.session;
}

static void show_query(Row *row, const StsSlowQuery *query) {
  if (row->id != query->id) {
    /* Translators: a button's name, such as "Stop: Sorting". */
    g_autofree char *name = g_strdup_printf(_("Stop: %s"), query->activity);
    gtk_label_set_text(GTK_LABEL(row->label), query->activity);
    sts_set_name(row->bar, query->activity);
    sts_set_name(row->button, name);
  }
  row->id = query->id;
  if (query->fraction > 0)
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(row->bar), query->fraction);
  else
    gtk_progress_bar_pulse(GTK_PROGRESS_BAR(row->bar));
}

static void update(StsActivityList *self) {
  g_autoptr(GArray) slow = sts_query_list_slow();
  guint n_rows = 0;

  if (!self->pane.session)
    return;
  for (guint i = 0; i < slow->len && n_rows < MAX_ROWS; i++)
    if (is_own(self, g_array_index(slow, StsSlowQuery, i).owner))
      show_query(&self->rows[n_rows++], &g_array_index(slow, StsSlowQuery, i));
  for (guint i = 0; i < MAX_ROWS; i++)
    gtk_widget_set_visible(self->rows[i].box, i < n_rows);
  gtk_widget_set_visible(GTK_WIDGET(self), n_rows > 0);
}

void sts_activity_list_stop_all(StsActivityList *self) {
  g_autoptr(GArray) slow = sts_query_list_slow();

  for (guint i = 0; i < slow->len; i++)
    if (is_own(self, g_array_index(slow, StsSlowQuery, i).owner))
      sts_query_stop(g_array_index(slow, StsSlowQuery, i).id);
  update(self);
}

static void on_stop(StsActivityList *self, GtkWidget *button) {
  for (guint i = 0; i < MAX_ROWS; i++)
    if (self->rows[i].button == button)
      sts_query_stop(self->rows[i].id);
  update(self);
}

static void sts_activity_list_class_init(StsActivityListClass *klass) {
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "activitylist");
}

static void sts_activity_list_init(StsActivityList *self) {
  GtkWidget *list = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);

  for (Row *row = self->rows; row < self->rows + MAX_ROWS; row++) {
    *row = (Row){0, gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 10), sts_label_new("", NULL),
                 g_object_new(GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, NULL),
                 g_object_new(GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic", "has-frame", FALSE,
                              "focus-on-click", FALSE, "tooltip-text", _("Stop"), NULL)};
    gtk_widget_set_hexpand(row->label, TRUE);
    gtk_box_append(GTK_BOX(row->box), row->label);
    gtk_box_append(GTK_BOX(row->box), row->bar);
    gtk_box_append(GTK_BOX(row->box), row->button);
    gtk_box_append(GTK_BOX(list), row->box);
    g_signal_connect_swapped(row->button, "clicked", G_CALLBACK(on_stop), self);
  }
  adw_bin_set_child(ADW_BIN(self), list);
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
  sts_query_watch(self, G_CALLBACK(update));
}
