#include "sts-bookmarks-button.h"

#include <glib/gi18n.h>

#include "sts-bookmark-editor.h"
#include "sts-bookmark-labels.h"
#include "sts-widgets.h"

G_DECLARE_FINAL_TYPE(StsBookmarksButton, sts_bookmarks_button, STS, BOOKMARKS_BUTTON, StsPane)

struct _StsBookmarksButton {
  StsPane pane;
  GtkMenuButton *button;
  GtkWidget *popover, *scroller, *empty, *undo_button, *add_button;
  GtkListBox *list;
  GtkLabel *home;

  GSimpleActionGroup *actions;
  GArray *listed;      /* what the rows show */
  StsBookmark deleted; /* the last one, for undoing; it has no note if there is none */
  GtkWindow *editor;   /* weak */
};

G_DEFINE_FINAL_TYPE(StsBookmarksButton, sts_bookmarks_button, STS_TYPE_PANE)

/* The list. */

static void add_row_button(GtkWidget *box, const char *icon, const char *tooltip, const char *action,
                           guint64 id) {
  GtkWidget *button =
      g_object_new(GTK_TYPE_BUTTON, "icon-name", icon, "has-frame", FALSE, "valign", GTK_ALIGN_CENTER,
                   "action-target", g_variant_new_uint64(id), "action-name", action, NULL);

  sts_set_tooltip(button, tooltip);
  sts_set_name(button, tooltip);
  gtk_box_append(GTK_BOX(box), button);
}

static GtkWidget *make_row(const StsBookmark *bookmark, const StsCapture *capture) {
  g_autofree char *note = sts_bookmark_label_note(bookmark);
  g_autofree char *subject = sts_bookmark_label_subject(bookmark, capture);
  g_autofree char *time = sts_bookmark_label_time(bookmark, capture);
  g_autofree char *detail = *note ? g_strconcat(time, " · ", subject, NULL) : g_strdup(time);
  g_autofree char *spoken = g_strconcat(*note ? note : subject, ", ", detail, NULL);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
  GtkWidget *texts = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2,
                                  "hexpand", TRUE, "margin-top", 6, "margin-bottom", 6, NULL);
  GtkWidget *title = sts_label_new(*note ? g_strdelimit(note, "\n", ' ') : subject, NULL);
  GtkWidget *subtitle = sts_label_new(detail, "dim-label");
  GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "action-target",
                                g_variant_new_uint64(bookmark->id), "action-name", "bookmarks.go-to", NULL);
  GtkEventController *keys = gtk_shortcut_controller_new();

  g_object_set(title, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "lines", 3, "max-width-chars", 30,
               NULL);
  g_object_set(subtitle, "max-width-chars", 30, NULL);
  gtk_widget_add_css_class(subtitle, "caption");
  gtk_box_append(GTK_BOX(texts), title);
  gtk_box_append(GTK_BOX(texts), subtitle);
  gtk_box_append(GTK_BOX(box), texts);
  add_row_button(box, "document-edit-symbolic", _("Edit Bookmark"), "bookmarks.edit", bookmark->id);
  add_row_button(box, "user-trash-symbolic", _("Delete Bookmark"), "bookmarks.delete", bookmark->id);
  gtk_shortcut_controller_add_shortcut(
      GTK_SHORTCUT_CONTROLLER(keys),
      gtk_shortcut_new_with_arguments(gtk_keyval_trigger_new(GDK_KEY_Delete, 0),
                                      gtk_named_action_new("bookmarks.delete"), "t", bookmark->id));
  gtk_widget_add_controller(row, keys);
  sts_set_name(row, spoken);
  return row;
}

static const char *describe_home(StsBookmarkHome home) {
  switch (home) {
  case STS_KEPT_IN_FILE:
    return _("Bookmarks are saved in the capture’s file.");
  case STS_KEPT_IN_FILE_LATER:
    return _("Bookmarks go into the capture’s file when you close it.");
  case STS_KEPT_ON_MACHINE:
    return _(
        "Bookmarks are kept on this machine, and this file is not changed. Save As makes one that has them.");
  }
  g_assert_not_reached();
}

static void fill(StsBookmarksButton *self) {
  StsSession *session = self->pane.session;
  GtkWidget *focused = gtk_widget_get_focus_child(GTK_WIDGET(self->list));
  int place = focused ? gtk_list_box_row_get_index(GTK_LIST_BOX_ROW(focused)) : 0;

  if (self->listed == session->bookmarks || !gtk_widget_get_visible(self->popover))
    return;
  g_clear_pointer(&self->listed, g_array_unref);
  self->listed = g_array_ref(session->bookmarks);
  int n_rows = (int)MIN(self->listed->len, STS_MAX_BOOKMARKS);
  /* A popover that loses its focused widget would give the keys back to the window. */
  gtk_widget_grab_focus(self->add_button);
  sts_list_box_clear(self->list);
  for (int i = 0; i < n_rows; i++)
    gtk_list_box_append(self->list, make_row(sts_bookmarks_get(self->listed, i), session->capture));
  gtk_widget_set_visible(self->scroller, n_rows > 0);
  gtk_widget_set_visible(self->empty, n_rows == 0);
  gtk_widget_set_visible(self->undo_button, self->deleted.note != NULL);
  gtk_label_set_text(self->home, describe_home(sts_session_get_bookmark_home(session)));
  if (n_rows > 0)
    gtk_widget_grab_focus(GTK_WIDGET(gtk_list_box_get_row_at_index(self->list, MIN(place, n_rows - 1))));
}

static void on_shown(StsBookmarksButton *self) {
  fill(self);
  sts_session_reread_bookmarks(self->pane.session, NULL);
}

static void enable(StsBookmarksButton *self, const char *action, gboolean enabled) {
  g_simple_action_set_enabled(
      G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->actions), action)), enabled);
}

static void refresh(StsPane *pane, StsChange changes) {
  StsBookmarksButton *self = STS_BOOKMARKS_BUTTON(pane);
  const GArray *bookmarks = pane->session->bookmarks;

  gtk_widget_set_sensitive(GTK_WIDGET(self->button), bookmarks != NULL);
  enable(self, "add", bookmarks != NULL);
  enable(self, "list", bookmarks != NULL);
  enable(self, "step", bookmarks && bookmarks->len > 0);
  if (bookmarks && bookmarks->len > 0)
    gtk_widget_add_css_class(GTK_WIDGET(self->button), "accent");
  else
    gtk_widget_remove_css_class(GTK_WIDGET(self->button), "accent");
  fill(self);
}

/* The actions. */

static const StsBookmark *find(StsBookmarksButton *self, GVariant *id) {
  const GArray *bookmarks = self->pane.session->bookmarks;

  for (guint i = 0; i < bookmarks->len; i++)
    if (sts_bookmarks_get(bookmarks, i)->id == g_variant_get_uint64(id))
      return sts_bookmarks_get(bookmarks, i);
  return NULL;
}

/* And gives the keys back to the timeline. */
static void close_list(StsBookmarksButton *self) {
  if (!gtk_widget_get_visible(self->popover))
    return;
  gtk_menu_button_popdown(self->button);
  gtk_widget_activate_action(GTK_WIDGET(self), "view.focus-timeline", NULL);
}

static void edit(StsBookmarksButton *self, const StsBookmark *bookmark) {
  if (!bookmark || self->editor)
    return;
  close_list(self);
  g_set_weak_pointer(&self->editor, sts_bookmark_editor_new(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))),
                                                            self->pane.session, bookmark));
  gtk_window_present(self->editor);
}

static void on_add(GSimpleAction *action, GVariant *parameter, gpointer self) {
  StsSession *session = STS_PANE(self)->session;
  const StsBookmark *existing = sts_session_find_bookmark(session);
  const StsPlace *place = &session->place;
  g_auto(StsBookmark) bookmark = {0};

  if (!existing && session->bookmarks->len >= STS_MAX_BOOKMARKS) {
    sts_session_notify(session, _("A capture has at most %d bookmarks"), STS_MAX_BOOKMARKS);
    return;
  }
  sts_bookmark_init(&bookmark, session->capture, place->element,
                    sts_filter_has_range(place->filter) ? place->filter->range : place->view);
  edit(self, existing ? existing : &bookmark);
}

static void on_edit(GSimpleAction *action, GVariant *id, gpointer self) {
  edit(self, find(self, id));
}

static void on_delete(GSimpleAction *action, GVariant *id, gpointer data) {
  StsBookmarksButton *self = data;
  const StsBookmark *bookmark = find(self, id);

  if (!bookmark)
    return;
  sts_bookmark_clear(&self->deleted);
  self->deleted = sts_bookmark_copy(bookmark);
  sts_session_put_bookmark(self->pane.session, &self->deleted, NULL);
}

static void on_undo(GSimpleAction *action, GVariant *parameter, gpointer data) {
  StsBookmarksButton *self = data;
  g_auto(StsBookmark) bookmark = self->deleted;

  self->deleted = (StsBookmark){0};
  if (bookmark.note)
    sts_session_put_bookmark(self->pane.session, &bookmark, bookmark.note);
}

static void on_go_to(GSimpleAction *action, GVariant *id, gpointer self) {
  close_list(self);
  if (find(self, id))
    sts_session_go_to_bookmark(STS_PANE(self)->session, find(self, id));
}

static void on_step(GSimpleAction *action, GVariant *direction, gpointer self) {
  sts_session_step_bookmark(STS_PANE(self)->session, g_variant_get_int32(direction));
}

static void on_list(GSimpleAction *action, GVariant *parameter, gpointer self) {
  gtk_menu_button_popup(STS_BOOKMARKS_BUTTON(self)->button);
}

/* The widget. */

static void sts_bookmarks_button_root(GtkWidget *widget) {
  GTK_WIDGET_CLASS(sts_bookmarks_button_parent_class)->root(widget);
  gtk_widget_insert_action_group(GTK_WIDGET(gtk_widget_get_root(widget)), "bookmarks",
                                 G_ACTION_GROUP(STS_BOOKMARKS_BUTTON(widget)->actions));
}

static void sts_bookmarks_button_unroot(GtkWidget *widget) {
  StsBookmarksButton *self = STS_BOOKMARKS_BUTTON(widget);
  GtkWindow *editor = self->editor;

  g_clear_weak_pointer(&self->editor);
  if (editor)
    gtk_window_destroy(editor);
  gtk_widget_insert_action_group(GTK_WIDGET(gtk_widget_get_root(widget)), "bookmarks", NULL);
  GTK_WIDGET_CLASS(sts_bookmarks_button_parent_class)->unroot(widget);
}

static void sts_bookmarks_button_finalize(GObject *object) {
  StsBookmarksButton *self = STS_BOOKMARKS_BUTTON(object);

  g_object_unref(self->actions);
  g_clear_pointer(&self->listed, g_array_unref);
  sts_bookmark_clear(&self->deleted);
  G_OBJECT_CLASS(sts_bookmarks_button_parent_class)->finalize(object);
}

static void sts_bookmarks_button_class_init(StsBookmarksButtonClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_bookmarks_button_finalize;
  GTK_WIDGET_CLASS(klass)->root = sts_bookmarks_button_root;
  GTK_WIDGET_CLASS(klass)->unroot = sts_bookmarks_button_unroot;
  STS_PANE_CLASS(klass)->watches = STS_CHANGE_PICTURE;
  STS_PANE_CLASS(klass)->refresh = refresh;
  gtk_widget_class_set_template_from_resource(GTK_WIDGET_CLASS(klass), STS_UI("sts-bookmarks-button.ui"));
  STS_BIND(klass, StsBookmarksButton, button);
  STS_BIND(klass, StsBookmarksButton, popover);
  STS_BIND(klass, StsBookmarksButton, scroller);
  STS_BIND(klass, StsBookmarksButton, empty);
  STS_BIND(klass, StsBookmarksButton, undo_button);
  STS_BIND(klass, StsBookmarksButton, add_button);
  STS_BIND(klass, StsBookmarksButton, list);
  STS_BIND(klass, StsBookmarksButton, home);
  STS_CALLBACK(klass, on_shown);
}

static void sts_bookmarks_button_init(StsBookmarksButton *self) {
  static const GActionEntry entries[] = {
      {"add", on_add},          {"edit", on_edit, "t"}, {"delete", on_delete, "t"}, {"undo", on_undo},
      {"go-to", on_go_to, "t"}, {"step", on_step, "i"}, {"list", on_list},
  };

  self->actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(self->actions), entries, G_N_ELEMENTS(entries), self);
  gtk_widget_init_template(GTK_WIDGET(self));
  enable(self, "add", FALSE);
  enable(self, "list", FALSE);
  enable(self, "step", FALSE);
}

GtkWidget *sts_bookmarks_button_new(StsSession *session) {
  GtkWidget *self = g_object_new(sts_bookmarks_button_get_type(), NULL);

  sts_pane_bind_all(self, session);
  return self;
}
