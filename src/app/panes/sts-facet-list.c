#include "sts-facet-list.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-widgets.h"

typedef struct {
  StsFacetList *list;
  guint32 value; /* STS_NO_VALUE for "Not Selected" */
  GtkWidget *box, *check, *name, *time, *percent;
} Row;

struct _StsFacetList {
  StsPane pane;
  StsFacet facet;
  Row *rows; /* made once, so that the focus survives a refresh */
  guint n_rows;
  GtkWidget *more, *none, *resume;
  gboolean refreshing;
};

G_DEFINE_FINAL_TYPE(StsFacetList, sts_facet_list, STS_TYPE_PANE)

static gboolean is_chosen(const StsFacetList *self, guint32 value) {
  const StsFilter *filter = self->pane.session->place.filter;

  return value == STS_NO_VALUE ? !filter->values[self->facet] : sts_filter_has(filter, self->facet, value);
}

static void show_share(StsFacetList *self, Row *row, StsFacetTotal share) {
  const StsFacetTotals *totals = sts_session_get_facet_totals(self->pane.session, self->facet);
  g_autofree char *name = share.value == STS_NO_VALUE
                              ? g_strdup(_("Not Selected"))
                              : sts_facet_label_value(totals->selection->capture, self->facet, share.value);
  g_autofree char *time = sts_format_duration(share.time);
  g_autofree char *percent = sts_label_percent(sts_percent(share.time, totals->whole[self->facet]));

  row->value = share.value;
  gtk_label_set_text(GTK_LABEL(row->name), name);
  sts_set_tooltip(row->name, name);
  gtk_label_set_text(GTK_LABEL(row->time), time);
  gtk_label_set_text(GTK_LABEL(row->percent), percent);
  g_autofree char *spoken = g_strjoin(", ", name, time, percent, NULL);
  sts_set_name(row->check, name);
  sts_set_name(gtk_widget_get_last_child(row->box), spoken);
}

/* Idle threads have the most time and the least interest, so the target's come first. */
static gboolean comes_first(const StsFacetList *self, guint32 value) {
  const StsSession *session = self->pane.session;

  if (self->facet == STS_FACET_PROCESS)
    return value == session->lanes->main_process;
  return self->facet != STS_FACET_THREAD || session->lanes->in_program[value];
}

/* The largest totals, with room kept for chosen values further down. */
static GArray *pick_totals(StsFacetList *self) {
  const StsFacetTotals *totals = sts_session_get_facet_totals(self->pane.session, self->facet);
  const GArray *all = totals->lists[self->facet],
               *chosen = self->pane.session->place.filter->values[self->facet];
  GArray *picked = g_array_new(FALSE, FALSE, sizeof(StsFacetTotal));
  guint n_reserved = chosen ? MIN(chosen->len, self->n_rows / 2) : 0;

  if (self->facet == STS_FACET_FILE_IO || self->facet == STS_FACET_DIRECTION) {
    StsFacetTotal total = {STS_NO_VALUE};
    for (guint32 value = 0; value < MIN(self->n_rows, STS_N_DIRECTIONS); value++) {
      StsFacetTotal share = sts_facet_totals_find(totals, self->facet, value);
      total.time += share.time;
      g_array_append_val(picked, share);
    }
    return g_array_append_vals(picked, &total, self->facet == STS_FACET_DIRECTION);
  }
  for (int first = TRUE; first >= FALSE; first--) {
    for (guint i = 0; i < all->len && picked->len < self->n_rows; i++) {
      const StsFacetTotal *share = &g_array_index(all, StsFacetTotal, i);
      if (comes_first(self, share->value) != first)
        continue;
      gboolean chosen_one = is_chosen(self, share->value);
      n_reserved -= chosen_one && n_reserved > 0;
      if (chosen_one || picked->len + n_reserved < self->n_rows)
        g_array_append_val(picked, *share);
    }
  }
  return picked;
}

static void refresh(StsPane *pane, StsChange changes) {
  StsFacetList *self = STS_FACET_LIST(pane);

  if (changes & STS_CHANGE_FACET_TOTALS) {
    const StsFacetTotals *all = sts_session_get_facet_totals(pane->session, self->facet);
    g_autoptr(GArray) totals = all ? pick_totals(self) : g_array_new(FALSE, FALSE, sizeof(StsFacetTotal));
    guint n_values = all ? all->lists[self->facet]->len : 0;
    g_autofree char *more = g_strdup_printf(_("Show All %'u…"), n_values);

    for (guint i = 0; i < self->n_rows; i++) {
      gtk_widget_set_visible(self->rows[i].box, i < totals->len);
      if (i < totals->len)
        show_share(self, &self->rows[i], g_array_index(totals, StsFacetTotal, i));
    }
    gtk_widget_set_visible(self->resume, !all && pane->session->totals_stopped);
    gtk_button_set_label(GTK_BUTTON(self->more),
                         self->facet == STS_FACET_FILE ? _("Open File I/O Window…") : more);
    gtk_widget_set_visible(self->more,
                           n_values > totals->len || (self->facet == STS_FACET_FILE && n_values > 0));
    gtk_label_set_text(GTK_LABEL(self->none), all ? _("None in the selection") : "…");
    gtk_widget_set_visible(self->none, totals->len == 0 && !gtk_widget_get_visible(self->resume));
  }
  self->refreshing = TRUE;
  for (guint i = 0; i < self->n_rows; i++)
    gtk_check_button_set_active(GTK_CHECK_BUTTON(self->rows[i].check), is_chosen(self, self->rows[i].value));
  self->refreshing = FALSE;
}

static void on_toggled(Row *row) {
  StsFacetList *self = row->list;

  if (self->refreshing)
    return;
  if (row->value == STS_NO_VALUE)
    sts_session_clear_facets(self->pane.session, STS_FACET_BIT(self->facet));
  else
    sts_session_toggle_value(self->pane.session, self->facet, row->value);
  refresh(&self->pane, STS_CHANGE_FILTER);
}

/* A click on the only chosen value takes it out again. */
static void on_clicked(Row *row) {
  StsFacetList *self = row->list;
  const GArray *chosen = self->pane.session->place.filter->values[self->facet];

  if (row->value == STS_NO_VALUE || (is_chosen(self, row->value) && chosen->len == 1))
    sts_session_clear_facets(self->pane.session, STS_FACET_BIT(self->facet));
  else
    sts_session_choose_value(self->pane.session, self->facet, row->value);
}

static void on_more(StsFacetList *self) {
  GtkWidget *popover = gtk_widget_get_ancestor(GTK_WIDGET(self), GTK_TYPE_POPOVER);

  if (popover)
    gtk_popover_popdown(GTK_POPOVER(popover));
  g_signal_emit_by_name(self->pane.session, "list-facet", self->facet);
}

static void on_resume(StsFacetList *self) {
  sts_session_query_facet_totals(self->pane.session);
}

static void show_if_behind(StsFacetList *self) {
  if (self->pane.session)
    sts_set_behind(GTK_WIDGET(self), sts_session_is_behind(self->pane.session, self->pane.facets));
}

static void build_row(StsFacetList *self, Row *row) {
  GtkWidget *labels = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *button =
      g_object_new(GTK_TYPE_BUTTON, "child", labels, "has-frame", FALSE, "hexpand", TRUE, NULL);

  *row = (Row){self,
               STS_NO_VALUE,
               g_object_new(GTK_TYPE_BOX, "visible", FALSE, NULL),
               gtk_check_button_new(),
               sts_label_new("", self->facet == STS_FACET_FILE_IO ? "heading" : NULL),
               gtk_label_new(NULL),
               gtk_label_new(NULL)};
  g_object_set(row->name, "hexpand", TRUE, "max-width-chars", 1, "ellipsize",
               self->facet == STS_FACET_FILE ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_END, NULL);
  g_object_set(row->percent, "width-chars", 6, "xalign", 1.0F, NULL);
  gtk_widget_add_css_class(row->percent, "dim-label");
  gtk_box_append(GTK_BOX(labels), row->name);
  gtk_box_append(GTK_BOX(labels), row->time);
  gtk_box_append(GTK_BOX(labels), row->percent);
  gtk_box_append(GTK_BOX(row->box), row->check);
  gtk_box_append(GTK_BOX(row->box), button);
  g_signal_connect_swapped(row->check, "toggled", G_CALLBACK(on_toggled), row);
  g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_clicked), row);
}

GtkWidget *sts_facet_list_new(StsFacet facet, guint n_rows) {
  StsFacetList *self = g_object_new(STS_TYPE_FACET_LIST, NULL);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);

  self->facet = facet;
  self->pane.facets = STS_FACET_BIT(facet);
  self->n_rows = n_rows;
  self->rows = g_new(Row, n_rows);
  for (guint i = 0; i < n_rows; i++) {
    build_row(self, &self->rows[i]);
    gtk_box_append(GTK_BOX(box), self->rows[i].box);
  }
  self->none = sts_label_new(_("None in the selection"), "dim-label");
  self->more =
      g_object_new(GTK_TYPE_BUTTON, "has-frame", FALSE, "halign", GTK_ALIGN_START, "visible", FALSE, NULL);
  gtk_widget_add_css_class(self->none, "none");
  gtk_widget_add_css_class(self->more, "link-like");
  g_signal_connect_swapped(self->more, "clicked", G_CALLBACK(on_more), self);
  gtk_box_append(GTK_BOX(box), self->none);
  gtk_box_append(GTK_BOX(box), self->more);
  self->resume = sts_link_new(sts_label_new(_("Add Up Again"), NULL));
  g_object_set(self->resume, "halign", GTK_ALIGN_START, "visible", FALSE, NULL);
  g_signal_connect_swapped(self->resume, "clicked", G_CALLBACK(on_resume), self);
  gtk_box_append(GTK_BOX(box), self->resume);
  adw_bin_set_child(ADW_BIN(self), box);
  return GTK_WIDGET(self);
}

static void sts_facet_list_finalize(GObject *object) {
  g_free(STS_FACET_LIST(object)->rows);
  G_OBJECT_CLASS(sts_facet_list_parent_class)->finalize(object);
}

static void sts_facet_list_class_init(StsFacetListClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_facet_list_finalize;
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_FILTER | STS_CHANGE_FACET_TOTALS;
  STS_PANE_CLASS(klass)->refresh = refresh;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "facetlist");
}

static void sts_facet_list_init(StsFacetList *self) {
  sts_query_watch(self, G_CALLBACK(show_if_behind));
}
