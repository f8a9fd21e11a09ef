#include "sts-workspace-staging.h"

#include "sts-settings.h"
#include "sts-tabs.h"
#include "sts-widgets.h"
#include "sts-workspace-comparing.h"
#include "sts-workspace-private.h"

typedef enum {
  /* Out of sight, in idle time. */
  ADDING_TABS,
  MEASURING_TABLES,
  MEASURING_SIDEBAR,
  MEASURING_REST,
  AWAITING_LANES,
  /* A frame each. */
  SHOWING_TIMELINE,
  SHOWING_TABLES,
  SHOWING_SIDEBAR,
  COMPLETE,
} Stage;

static void save_table(GtkStack *tables) {
  if (gtk_stack_get_visible_child_name(tables) && gtk_widget_get_mapped(GTK_WIDGET(tables)))
    g_settings_set_string(sts_settings_get(), "table", gtk_stack_get_visible_child_name(tables));
}

/* Why asks before it reads all of a huge capture, but has nothing to tell of one without switches. */
static void remember_table(StsWorkspace *self, const StsCapture *capture) {
  g_autofree char *saved = g_settings_get_string(sts_settings_get(), "table");
  const char *name = saved;

  if (capture->counts.events > STS_MAX_UNASKED_EVENTS)
    name = "why";
  else if (g_str_equal(saved, "why") && !sts_capture_has_scheduling(capture))
    name = capture->counts.markers > 0 ? "spans" : capture->counts.samples > 0 ? "tree" : saved;
  sts_tabs_show(self->tables_stack, name);
  g_signal_connect(self->tables_stack, "notify::visible-child-name", G_CALLBACK(save_table), NULL);
}

static void add_tab(StsWorkspace *self) {
  GtkWidget *tab = sts_tabs_add_next(self->tables_stack);

  if (tab) {
    sts_pane_bind_all(tab, self->pane.session);
    return;
  }
  sts_workspace_init_comparing(self);
  remember_table(self, self->pane.session->capture);
  self->stage++;
}

/* It keeps its room meanwhile. GTK 4.8 does not draw the parent again by itself. */
static void set_mapped(GtkStack *stack, gboolean is_mapped) {
  gtk_widget_set_child_visible(GTK_WIDGET(stack), is_mapped);
  gtk_widget_queue_draw(gtk_widget_get_parent(GTK_WIDGET(stack)));
}

/* A pane fills itself and starts its queries as it is mapped. The sidebar's search for findings takes all
 * cores, so it comes last. */
static gboolean show_more(GtkWidget *widget, GdkFrameClock *clock, gpointer unused) {
  StsWorkspace *self = (StsWorkspace *)widget;

  set_mapped(self->tables_stack, self->stage >= SHOWING_TABLES);
  set_mapped(self->sidebar_stack, self->stage >= SHOWING_SIDEBAR);
  return ++self->stage < COMPLETE;
}

static void show_if_ready(StsWorkspace *self) {
  if (self->stage != AWAITING_LANES || !self->pane.session || !self->pane.session->lanes)
    return;
  self->stage++;
  set_mapped(self->tables_stack, FALSE);
  set_mapped(self->sidebar_stack, FALSE);
  gtk_widget_add_tick_callback(GTK_WIDGET(self), show_more, NULL, NULL);
  g_signal_emit_by_name(self, "ready");
}

static gboolean build_more(gpointer data) {
  StsWorkspace *self = data;
  GtkWidget *parts[] = {[MEASURING_TABLES] = self->tables,
                        [MEASURING_SIDEBAR] = self->sidebar,
                        [MEASURING_REST] = GTK_WIDGET(self)};

  if (self->stage == ADDING_TABS)
    add_tab(self);
  else
    sts_measure_ahead(parts[self->stage++]);
  if (self->stage < AWAITING_LANES)
    return G_SOURCE_CONTINUE;
  self->staging_source = 0;
  show_if_ready(self);
  return G_SOURCE_REMOVE;
}

void sts_workspace_begin_staging(StsWorkspace *self) {
  self->staging_source = g_idle_add(build_more, self);
  g_signal_connect_object(self->pane.session, "changed", G_CALLBACK(show_if_ready), self, G_CONNECT_SWAPPED);
}

gboolean sts_workspace_is_complete(StsWorkspace *self) {
  return self->stage == COMPLETE;
}
