#include "sts-workspace-comparing.h"

#include "sts-anchor-bar.h"
#include "sts-compare-pane.h"
#include "sts-workspace-private.h"

static GtkWidget *get_other_details(StsWorkspace *self) {
  return gtk_stack_get_child_by_name(self->sidebar_stack, "other");
}

StsTimeline *sts_workspace_get_focused_timeline(StsWorkspace *self) {
  StsTimeline *other = sts_timeline_pair_get_other(self->pair);

  return other && get_other_details(self) &&
                 (gtk_widget_get_focus_child(GTK_WIDGET(other)) ||
                  gtk_widget_get_focus_child(get_other_details(self)))
             ? other
             : self->timeline;
}

/* The workspace then enables its actions anew. */
static void announce_focus(StsWorkspace *self) {
  if (self->pane.session && self->pane.session->selection)
    sts_pane_reload(&self->pane);
}

static void on_other_changed(StsWorkspace *self, StsChange changes, StsSession *other) {
  if (!self->pane.session || STS_PANE(sts_workspace_get_focused_timeline(self))->session != other)
    return;
  if (changes & (STS_CHANGE_ELEMENT | STS_CHANGE_FILTER))
    announce_focus(self);
  if (changes & STS_CHANGE_ELEMENT && other->place.element.kind != STS_ELEMENT_NONE)
    gtk_stack_set_visible_child(self->sidebar_stack, get_other_details(self));
}

static void name_page(StsWorkspace *self) {
  gtk_stack_page_set_title(gtk_stack_get_page(self->sidebar_stack, get_other_details(self)),
                           sts_pairing_name_side(sts_timeline_pair_get_pairing(self->pair), STS_OTHER));
}

static void watch_focus(StsWorkspace *self, GtkWidget *widget) {
  GtkEventController *focus = gtk_event_controller_focus_new();

  g_signal_connect_object(focus, "notify::contains-focus", G_CALLBACK(announce_focus), self,
                          G_CONNECT_SWAPPED);
  gtk_widget_add_controller(widget, focus);
}

static void on_paired(StsWorkspace *self) {
  StsPairing *pairing = sts_timeline_pair_get_pairing(self->pair);

  if (!pairing) {
    gtk_stack_remove(self->sidebar_stack, get_other_details(self));
    return;
  }
  GtkWidget *details = g_object_new(STS_TYPE_DETAILS_PANE, NULL);
  gtk_stack_add_titled(self->sidebar_stack, details, "other", sts_pairing_name_side(pairing, STS_OTHER));
  sts_pane_bind_all(details, pairing->sessions[STS_OTHER]);
  g_signal_connect_object(pairing->sessions[STS_OTHER], "changed", G_CALLBACK(on_other_changed), self,
                          G_CONNECT_SWAPPED);
  watch_focus(self, details);
  watch_focus(self, GTK_WIDGET(sts_timeline_pair_get_other(self->pair)));
}

void sts_workspace_init_comparing(StsWorkspace *self) {
  sts_compare_pane_set_pair(STS_COMPARE_PANE(gtk_stack_get_child_by_name(self->tables_stack, "compare")),
                            self->pair);
  g_signal_connect_object(self->pair, "paired", G_CALLBACK(on_paired), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->pair, "changed", G_CALLBACK(name_page), self, G_CONNECT_SWAPPED);
}
