#include "sts-pane.h"

G_DEFINE_ABSTRACT_TYPE(StsPane, sts_pane, ADW_TYPE_BIN)

static void catch_up(StsPane *self) {
  StsPaneClass *klass = G_TYPE_INSTANCE_GET_CLASS(self, STS_TYPE_PANE, StsPaneClass);
  StsChange changes = self->pending & klass->watches;

  if (!self->session || self->session->is_lost || !gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  if (!self->session->selection)
    changes &= ~STS_CHANGE_SELECTION;
  self->pending = 0;
  if (changes)
    klass->refresh(self, changes);
}

static void on_changed(StsPane *self, StsChange changes) {
  self->pending |= changes;
  catch_up(self);
}

void sts_pane_reload(StsPane *self) {
  on_changed(self, STS_CHANGE_SELECTION);
}

void sts_pane_explain_stop(gpointer self, const char *refusal) {
  sts_session_explain_stop(STS_PANE(self)->session, refusal);
}

void sts_pane_bind_all(GtkWidget *widget, StsSession *session) {
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child))
    sts_pane_bind_all(child, session);
  if (!G_TYPE_CHECK_INSTANCE_TYPE(widget, STS_TYPE_PANE))
    return;
  STS_PANE(widget)->session = g_object_ref(session);
  g_signal_connect_object(session, "changed", G_CALLBACK(on_changed), widget, G_CONNECT_SWAPPED);
  on_changed(STS_PANE(widget), ~(StsChange)0);
}

static void want_totals(StsPane *self, int change) {
  if (self->session)
    sts_session_want_facet_totals(self->session, self->facets, change);
}

static void sts_pane_map(GtkWidget *widget) {
  GTK_WIDGET_CLASS(sts_pane_parent_class)->map(widget);
  want_totals(STS_PANE(widget), 1);
  catch_up(STS_PANE(widget));
}

static void sts_pane_unmap(GtkWidget *widget) {
  GTK_WIDGET_CLASS(sts_pane_parent_class)->unmap(widget);
  want_totals(STS_PANE(widget), -1);
}

static void sts_pane_dispose(GObject *object) {
  StsPane *self = STS_PANE(object);

  sts_query_cancel(&self->query);
  /* The children go first, since they may call back into the pane as they do. */
  G_OBJECT_CLASS(sts_pane_parent_class)->dispose(object);
  g_clear_object(&self->session);
}

static void sts_pane_class_init(StsPaneClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = sts_pane_dispose;
  GTK_WIDGET_CLASS(klass)->map = sts_pane_map;
  GTK_WIDGET_CLASS(klass)->unmap = sts_pane_unmap;
}

static void sts_pane_init(StsPane *self) {
}
