/* Element Details: the selected element's cards. */
#include <glib/gi18n.h>

#include "sts-details.h"
#include "sts-labels.h"
#include "sts-panes.h"
#include "sts-stack-view.h"
#include "sts-why-panes.h"
#include "sts-widgets.h"

enum { STALLS_PER_PAGE = 40 };

struct _StsDetailsPane {
  StsPane pane;
  GtkStack *stack;
  GtkBox *content;
  GHashTable *expanded; /* a card's title → whether the user last left it open */
};

G_DEFINE_FINAL_TYPE(StsDetailsPane, sts_details_pane, STS_TYPE_PANE)

static void on_go_to(GtkWidget *widget, const char *action, GVariant *parameter) {
  StsElement element;

  g_variant_get(parameter, "(uuu)", &element.kind, &element.owner, &element.row);
  /* The link is about to go, and the keys should carry on from what it leads to. */
  gtk_widget_activate_action(widget, "view.focus-timeline", NULL);
  sts_session_go_to(STS_PANE(widget)->session, element);
}

/* So that "Sleep · 2.996 ms" is not broken before its unit. */
static void keep_last_part_whole(GtkLabel *label) {
  enum { SHORT_PART = 16 };
  const char *text = gtk_label_get_text(label), *dot = g_strrstr(text, "· ");

  if (!dot || strlen(dot) > SHORT_PART)
    return;
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  PangoAttribute *whole = pango_attr_allow_breaks_new(FALSE);
  whole->start_index = dot + strlen("· ") - text;
  pango_attr_list_insert(attributes, whole);
  gtk_label_set_attributes(label, attributes);
}

static GtkWidget *make_value(const StsDetail *detail) {
  /* Measuring a label that may wrap takes several times as long. */
  enum { MAX_LINES = 8, ONE_LINE = 24 };
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", detail->value, "xalign", 1.0F, "ellipsize",
                                  PANGO_ELLIPSIZE_END, NULL);
  GtkWidget *value = label;

  if (detail->value && (double)g_utf8_strlen(detail->value, -1) * sts_get_text_scale(label) > ONE_LINE) {
    g_object_set(label, "justify", GTK_JUSTIFY_RIGHT, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                 "lines", MAX_LINES, NULL);
    keep_last_part_whole(GTK_LABEL(label));
  }
  if (detail->link.kind != STS_ELEMENT_NONE) {
    value = sts_link_new(label);
    gtk_actionable_set_action_target(GTK_ACTIONABLE(value), "(uuu)", detail->link.kind, detail->link.owner,
                                     detail->link.row);
    gtk_actionable_set_action_name(GTK_ACTIONABLE(value), "details.go-to");
  } else {
    gtk_label_set_selectable(GTK_LABEL(label), detail->value && *detail->value);
  }
  if (detail->label)
    gtk_accessible_update_property(GTK_ACCESSIBLE(value), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, detail->label,
                                   -1);
  g_object_set(value, "hexpand", TRUE, "halign", GTK_ALIGN_END, "valign", GTK_ALIGN_CENTER, NULL);
  return value;
}

static GtkWidget *make_line(GtkWidget *title, const StsDetail *detail) {
  GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);

  gtk_box_append(GTK_BOX(line), title);
  gtk_box_append(GTK_BOX(line), make_value(detail));
  return line;
}

static void add_detail(GtkBox *box, const StsDetail *detail) {
  enum { MAX_UNBROKEN = 20 };
  GtkWidget *title = sts_label_new(detail->label, "dim-label");

  if (g_utf8_strlen(detail->label, -1) <= MAX_UNBROKEN)
    gtk_label_set_ellipsize(GTK_LABEL(title), PANGO_ELLIPSIZE_NONE);
  else
    g_object_set(title, "width-chars", MAX_UNBROKEN / 2, "tooltip-text", detail->label, NULL);
  gtk_widget_set_valign(title, GTK_ALIGN_START);
  gtk_box_append(box, make_line(title, detail));
}

/* The stalls of a span that are not listed yet. */
typedef struct {
  const StsCapture *capture;
  StsThreadId thread;
  guint32 next, end;
} StallPages;

static void add_stall_page(GtkWidget *more, StallPages *pages) {
  const StsThread *thread = sts_capture_thread(pages->capture, pages->thread);
  GtkBox *box = GTK_BOX(gtk_widget_get_parent(more));

  for (guint n_added = 0; pages->next < pages->end && n_added < STALLS_PER_PAGE; pages->next++) {
    if (!sts_thread_has_stall(thread, pages->next))
      continue;
    StsElement stall = {STS_ELEMENT_STALL, pages->thread, pages->next};
    g_autofree char *time = sts_label_time(pages->capture, thread->runs.end[stall.row]);
    g_autofree char *text = sts_label_stall(pages->capture, stall);
    GtkWidget *title = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);

    gtk_box_append(GTK_BOX(title), sts_swatch_new(thread->runs.category[stall.row]));
    gtk_box_append(GTK_BOX(title), g_object_new(GTK_TYPE_LABEL, "label", time, "css-classes",
                                                (const char *[]){"dim-label", NULL}, NULL));
    gtk_box_insert_child_after(box, make_line(title, &(StsDetail){NULL, text, stall}),
                               gtk_widget_get_prev_sibling(more));
    n_added++;
  }
  gtk_widget_set_visible(more, pages->next < pages->end);
}

static void add_stalls(StsDetailsPane *self, GtkBox *box, const StsCard *card) {
  GtkWidget *more = sts_link_new(gtk_label_new(_("Show More")));
  StallPages *pages = g_new(StallPages, 1);

  *pages = (StallPages){self->pane.session->capture, card->thread, card->first_stall, card->end_stall};
  g_object_set_data_full(G_OBJECT(more), "pages", pages, g_free);
  g_signal_connect(more, "clicked", G_CALLBACK(add_stall_page), pages);
  gtk_box_append(box, more);
  add_stall_page(more, pages);
}

static void add_note(GtkBox *box, const char *text) {
  gtk_box_append(box, g_object_new(GTK_TYPE_LABEL, "label", text, "wrap", TRUE, "xalign", 0.0F, "css-classes",
                                   (const char *[]){"dim-label", "caption", NULL}, NULL));
}

static GtkWidget *make_body(StsDetailsPane *self, const StsCard *card) {
  GtkBox *body = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 5));

  for (guint i = 0; i < card->details->len; i++)
    add_detail(body, &g_array_index(card->details, StsDetail, i));
  if (card->stack != STS_NO_STACK)
    gtk_box_append(body, sts_stack_view_new(self->pane.session, card->stack));
  if (card->missing_stack)
    add_note(body, card->missing_stack);
  else if (card->stack_is_borrowed)
    add_note(body, _("The outer frames are those of whatever was interrupted."));
  if (card->first_stall < card->end_stall)
    add_stalls(self, body, card);
  return GTK_WIDGET(body);
}

static void on_expanded(StsDetailsPane *self, GParamSpec *property, GtkExpander *expander) {
  const char *title = gtk_label_get_text(GTK_LABEL(gtk_expander_get_label_widget(expander)));

  g_hash_table_insert(self->expanded, g_strdup(title), GINT_TO_POINTER(gtk_expander_get_expanded(expander)));
}

/* The heading's link lies beside the expander, not in it, so that following it does not fold the card. */
static GtkWidget *make_card(StsDetailsPane *self, const StsCard *card) {
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 6), *body = make_body(self, card);
  GtkWidget *title = g_object_new(GTK_TYPE_LABEL, "label", card->heading.label, "css-classes",
                                  (const char *[]){"heading", NULL}, NULL);
  gpointer expanded;

  if (gtk_widget_get_first_child(body)) {
    if (!g_hash_table_lookup_extended(self->expanded, card->heading.label, NULL, &expanded))
      expanded = GINT_TO_POINTER(card->expanded);
    title = g_object_new(GTK_TYPE_EXPANDER, "label-widget", title, "expanded", GPOINTER_TO_INT(expanded),
                         "valign", GTK_ALIGN_CENTER, NULL);
    g_object_bind_property(title, "expanded", body, "visible", G_BINDING_SYNC_CREATE);
    g_signal_connect_swapped(title, "notify::expanded", G_CALLBACK(on_expanded), self);
  } else {
    gtk_widget_set_visible(body, FALSE);
  }
  gtk_box_append(GTK_BOX(box), make_line(title, &card->heading));
  gtk_box_append(GTK_BOX(box), body);
  gtk_widget_add_css_class(box, "card");
  return box;
}

static void refresh(StsPane *pane, StsChange changes) {
  StsDetailsPane *self = STS_DETAILS_PANE(pane);
  const StsSession *session = pane->session;

  sts_box_clear(self->content);
  gtk_stack_set_visible_child_name(self->stack,
                                   session->place.element.kind == STS_ELEMENT_NONE ? "empty" : "details");
  if (session->place.element.kind == STS_ELEMENT_NONE)
    return;
  g_autoptr(StsDetails) details = sts_details_new(session->capture, session->lanes->main_process,
                                                  session->place.element, session->place.time);
  GtkWidget *title = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8),
            *first = make_body(self, &g_array_index(details->cards, StsCard, 0));

  if (details->category >= 0)
    gtk_box_append(GTK_BOX(title), sts_swatch_new(details->category));
  gtk_box_append(GTK_BOX(title), sts_paragraph_new(details->title, "title-3"));
  gtk_box_prepend(GTK_BOX(title), sts_icon_button_new("go-previous-symbolic", _("Back to the Overview"),
                                                      "view.show-overview"));
  gtk_box_append(GTK_BOX(title), sts_icon_button_new("edit-copy-symbolic", _("Copy as Text"), "view.copy"));
  gtk_widget_add_css_class(title, "element-title");
  gtk_widget_add_css_class(first, "uncarded");
  gtk_box_append(self->content, title);
  gtk_box_append(self->content, first);
  for (guint i = 1; i < details->cards->len; i++)
    gtk_box_append(self->content, make_card(self, &g_array_index(details->cards, StsCard, i)));
  if (sts_why_card_applies(session->capture, session->place.element))
    gtk_box_insert_child_after(self->content, sts_why_card_new(pane->session), first);
  sts_measure_ahead(GTK_WIDGET(self->content));
}

/* A value that has the focus would take Ctrl+C even with none of its text selected. */
static gboolean on_copy_key(GtkWidget *widget, GVariant *arguments, gpointer unused) {
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(widget));

  return GTK_IS_LABEL(focus) && !gtk_label_get_selection_bounds(GTK_LABEL(focus), NULL, NULL) &&
         gtk_widget_activate_action(widget, "view.copy", NULL);
}

static void sts_details_pane_finalize(GObject *object) {
  g_hash_table_unref(STS_DETAILS_PANE(object)->expanded);
  G_OBJECT_CLASS(sts_details_pane_parent_class)->finalize(object);
}

static void sts_details_pane_class_init(StsDetailsPaneClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_details_pane_finalize;
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_ELEMENT;
  STS_PANE_CLASS(klass)->refresh = refresh;
  gtk_widget_class_install_action(GTK_WIDGET_CLASS(klass), "details.go-to", "(uuu)", on_go_to);
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), STS_UI("sts-details-pane.ui"));
  STS_BIND(klass, StsDetailsPane, stack);
  STS_BIND(klass, StsDetailsPane, content);
}

static void sts_details_pane_init(StsDetailsPane *self) {
  GtkEventController *keys = gtk_shortcut_controller_new();

  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(keys),
                                       gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_c, GDK_CONTROL_MASK),
                                                        gtk_callback_action_new(on_copy_key, NULL, NULL)));
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
  self->expanded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  gtk_widget_init_template(GTK_WIDGET(self));
}
