#include "sts-bookmark-editor.h"

#include <glib/gi18n.h>

#include "sts-bookmark-labels.h"
#include "sts-widgets.h"

G_DECLARE_FINAL_TYPE(StsBookmarkEditor, sts_bookmark_editor, STS, BOOKMARK_EDITOR, AdwWindow)

struct _StsBookmarkEditor {
  AdwWindow parent_instance;
  GtkLabel *subject, *time, *hint;
  GtkTextView *note;
  GtkWidget *delete_button;

  StsSession *session;
  StsBookmark bookmark;
};

G_DEFINE_FINAL_TYPE(StsBookmarkEditor, sts_bookmark_editor, ADW_TYPE_WINDOW)

static gboolean is_too_long(StsBookmarkEditor *self) {
  return gtk_text_buffer_get_char_count(gtk_text_view_get_buffer(self->note)) > STS_MAX_NOTE_CHARACTERS;
}

static void show_hint(StsBookmarkEditor *self) {
  g_autofree char *limit = g_strdup_printf(_("A note has at most %d characters"), STS_MAX_NOTE_CHARACTERS);

  gtk_label_set_text(self->hint, is_too_long(self) ? limit : _("Enter saves; Shift+Enter starts a new line"));
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "editor.save", !is_too_long(self));
}

static void on_save(GtkWidget *widget, const char *action, GVariant *parameter) {
  StsBookmarkEditor *self = STS_BOOKMARK_EDITOR(widget);
  g_autofree char *note = NULL;

  g_object_get(gtk_text_view_get_buffer(self->note), "text", &note, NULL);
  sts_session_put_bookmark(self->session, &self->bookmark, g_strstrip(note));
  gtk_window_destroy(GTK_WINDOW(self));
}

static void on_delete(GtkWidget *widget, const char *action, GVariant *parameter) {
  StsBookmarkEditor *self = STS_BOOKMARK_EDITOR(widget);

  gtk_widget_activate_action(GTK_WIDGET(gtk_window_get_transient_for(GTK_WINDOW(self))), "bookmarks.delete",
                             "t", self->bookmark.id);
  gtk_window_destroy(GTK_WINDOW(self));
}

/* After the input method, which may want Enter for itself. */
static gboolean on_key_pressed(StsBookmarkEditor *self, guint key, guint code, GdkModifierType modifiers,
                               GtkEventController *controller) {
  if ((key != GDK_KEY_Return && key != GDK_KEY_KP_Enter) || modifiers & GDK_SHIFT_MASK)
    return GDK_EVENT_PROPAGATE;
  if (!gtk_text_view_im_context_filter_keypress(self->note,
                                                gtk_event_controller_get_current_event(controller)))
    gtk_widget_activate_action(GTK_WIDGET(self), "editor.save", NULL);
  return GDK_EVENT_STOP;
}

static void sts_bookmark_editor_dispose(GObject *object) {
  g_clear_object(&STS_BOOKMARK_EDITOR(object)->session);
  sts_bookmark_clear(&STS_BOOKMARK_EDITOR(object)->bookmark);
  G_OBJECT_CLASS(sts_bookmark_editor_parent_class)->dispose(object);
}

static void sts_bookmark_editor_class_init(StsBookmarkEditorClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = sts_bookmark_editor_dispose;
  gtk_widget_class_install_action(widget_class, "editor.save", NULL, on_save);
  gtk_widget_class_install_action(widget_class, "editor.delete", NULL, on_delete);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource(widget_class, STS_UI("sts-bookmark-editor.ui"));
  STS_BIND(klass, StsBookmarkEditor, subject);
  STS_BIND(klass, StsBookmarkEditor, time);
  STS_BIND(klass, StsBookmarkEditor, hint);
  STS_BIND(klass, StsBookmarkEditor, note);
  STS_BIND(klass, StsBookmarkEditor, delete_button);
  STS_CALLBACK(klass, on_key_pressed);
}

static void sts_bookmark_editor_init(StsBookmarkEditor *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect_object(gtk_text_view_get_buffer(self->note), "changed", G_CALLBACK(show_hint), self,
                          G_CONNECT_SWAPPED);
  show_hint(self);
}

GtkWindow *sts_bookmark_editor_new(GtkWindow *parent, StsSession *session, const StsBookmark *bookmark) {
  gboolean is_new = bookmark->changed == 0;
  StsBookmarkEditor *self = g_object_new(sts_bookmark_editor_get_type(), "transient-for", parent, "title",
                                         is_new ? _("Add Bookmark") : _("Edit Bookmark"), NULL);
  g_autofree char *subject = sts_bookmark_label_subject(bookmark, session->capture);
  g_autofree char *time = sts_bookmark_label_time(bookmark, session->capture);

  self->session = g_object_ref(session);
  self->bookmark = sts_bookmark_copy(bookmark);
  gtk_label_set_text(self->subject, subject);
  gtk_label_set_text(self->time, time);
  gtk_text_buffer_set_text(gtk_text_view_get_buffer(self->note), bookmark->note, -1);
  gtk_widget_set_visible(self->delete_button, !is_new);
  gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->note));
  return GTK_WINDOW(self);
}
