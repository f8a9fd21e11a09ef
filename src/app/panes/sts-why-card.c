/* The tree of causes of the selected stall, span or file operation. Each row leads to its longest stretch. */
#include <glib/gi18n.h>

#include "sts-chain-view.h"
#include "sts-copying.h"
#include "sts-labels.h"
#include "sts-why-panes.h"
#include "sts-why-tree.h"
#include "sts-widgets.h"

/* More would push the stacks out of sight. */
enum { MAX_FIRST_ROWS = 6 };

struct _StsWhyCard {
  StsPane pane;
  GtkBox *box;
  GtkLabel *path_label;

  GArray *rows; /* NULL until they have been found */
  StsTime total;
  guint n_shown;
};

G_DEFINE_FINAL_TYPE(StsWhyCard, sts_why_card, STS_TYPE_PANE)

static GtkWidget *make_row(StsWhyCard *self, const StsWhyRow *row) {
  const StsCapture *capture = self->pane.session->capture;
  StsElement element = row->link.element;
  g_autofree char *time = sts_format_duration(row->time);
  GtkBox *step = sts_chain_step_new(row->depth);
  GtkWidget *column = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2);

  gtk_box_append(GTK_BOX(column), sts_chain_label_new(capture, &row->link, row->label));
  gtk_box_append(step, column);
  gtk_box_append(step, g_object_new(GTK_TYPE_LABEL, "label", time, "valign", GTK_ALIGN_START, NULL));
  if (element.kind == STS_ELEMENT_NONE)
    return GTK_WIDGET(step);

  GtkWidget *bar =
      g_object_new(GTK_TYPE_DRAWING_AREA, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", step, "has-frame", FALSE, NULL);
  sts_widgets_follow_style(bar);
  sts_share_bar_show(bar, sts_link_get_category(capture, &row->link), sts_percent(row->time, self->total));
  gtk_box_append(GTK_BOX(column), bar);
  gtk_widget_add_css_class(button, "step");
  gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "(uuu)", element.kind, element.owner, element.row);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "details.go-to");
  return button;
}

static void show_rows(StsWhyCard *self, guint end) {
  for (; self->n_shown < end; self->n_shown++)
    gtk_box_append(self->box, make_row(self, &g_array_index(self->rows, StsWhyRow, self->n_shown)));
}

static void on_more(StsWhyCard *self, GtkWidget *button) {
  show_rows(self, self->rows->len);
  gtk_widget_grab_focus(gtk_widget_get_next_sibling(button));
  gtk_widget_set_visible(button, FALSE);
}

typedef struct {
  StsCapture *capture;
  StsElement element;
  GArray *rows;
  StsTime total;
} Job;

static void run_job(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  g_autoptr(StsResultTable) causes = sts_why_explain_element(job->capture, job->element, context, error);

  if (causes) {
    job->rows = sts_why_tree_new_unfolded(causes);
    job->total = sts_why_get_total(causes);
  }
}

static void finish_job(gpointer owner, gpointer data) {
  StsWhyCard *self = owner;
  Job *job = data;

  self->rows = g_steal_pointer(&job->rows);
  self->total = job->total;
  show_rows(self, self->rows->len > MAX_FIRST_ROWS + 1 ? MAX_FIRST_ROWS : self->rows->len);
  if (self->n_shown == self->rows->len)
    return;
  GtkWidget *more = sts_link_new(gtk_label_new(_("Show More")));
  g_signal_connect_swapped(more, "clicked", G_CALLBACK(on_more), self);
  gtk_box_append(self->box, more);
}

static void clear_job(gpointer data) {
  Job *job = data;

  g_object_unref(job->capture);
  g_clear_pointer(&job->rows, g_array_unref);
}

static void on_copy(GtkWidget *widget, const char *action, GVariant *parameter) {
  StsWhyCard *self = STS_WHY_CARD(widget);
  const StsSession *session = self->pane.session;
  g_autofree char *tree = self->rows ? sts_why_tree_to_text(self->rows, self->total) : NULL;

  if (tree)
    sts_copy_text(&self->pane, sts_element_range(session->capture, session->place.element), tree);
}

static void refresh(StsPane *pane, StsChange changes) {
  const StsCriticalPath *path = pane->session->lanes->path;
  gboolean is_shown = path && sts_element_equal(path->subject, pane->session->place.element);

  gtk_label_set_text(STS_WHY_CARD(pane)->path_label, is_shown ? _("Hide Path") : _("Show Path"));
}

static void sts_why_card_finalize(GObject *object) {
  g_clear_pointer(&STS_WHY_CARD(object)->rows, g_array_unref);
  G_OBJECT_CLASS(sts_why_card_parent_class)->finalize(object);
}

static void sts_why_card_class_init(StsWhyCardClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_why_card_finalize;
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_LANES;
  STS_PANE_CLASS(klass)->refresh = refresh;
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), "why.copy", NULL, on_copy);
  gtk_widget_class_add_binding_action(GTK_WIDGET_CLASS(klass), GDK_KEY_c, GDK_CONTROL_MASK, "why.copy", NULL);
}

static void sts_why_card_init(StsWhyCard *self) {
  GtkBox *heading = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6));

  self->box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 2));
  self->path_label = GTK_LABEL(gtk_label_new(NULL));

  GtkWidget *link = sts_link_new(GTK_WIDGET(self->path_label));
  gtk_actionable_set_action_name(GTK_ACTIONABLE(link), "view.toggle-path");
  gtk_box_append(heading, sts_paragraph_new(_("Why"), "heading"));
  gtk_box_append(heading, link);
  gtk_box_append(heading, sts_icon_button_new("edit-copy-symbolic", _("Copy the Causes"), "why.copy"));
  gtk_box_append(self->box, GTK_WIDGET(heading));
  gtk_widget_add_css_class(GTK_WIDGET(self), "card");
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->box));
}

gboolean sts_why_card_applies(const StsCapture *capture, StsElement element) {
  return sts_element_has_path(capture, element);
}

GtkWidget *sts_why_card_new(StsSession *session) {
  static const StsQueryType why_query = {
      run_job, finish_job, clear_job, sizeof(Job), N_("Following the causes"), sts_pane_explain_stop};
  StsWhyCard *self = g_object_new(STS_TYPE_WHY_CARD, NULL);

  sts_pane_bind_all(GTK_WIDGET(self), session);
  sts_query_start(&self->pane.query, &why_query, self,
                  &(Job){g_object_ref(session->capture), session->place.element});
  return GTK_WIDGET(self);
}
