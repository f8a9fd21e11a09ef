#include "sts-stack-view.h"

#include <glib/gi18n.h>

#include "sts-details.h"
#include "sts-editor.h"
#include "sts-labels.h"
#include "sts-widgets.h"

enum { MAX_SHOWN_FRAMES = 150 };

static StsStackId get_stack(GtkWidget *button) {
  return GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(button), "stack"));
}

static void connect_button(GtkWidget *button, StsSession *session, StsStackId stack, GCallback callback) {
  g_object_set_data(G_OBJECT(button), "stack", GUINT_TO_POINTER(stack));
  g_signal_connect_object(button, "clicked", callback, session, 0);
}

static void on_copy(GtkWidget *button, StsSession *session) {
  g_autofree char *text = sts_stack_to_text(session->capture, get_stack(button));

  gdk_clipboard_set_text(gtk_widget_get_clipboard(button), text);
  sts_session_notify(session, _("Copied the stack"));
}

static void on_source(GtkWidget *button, StsSession *session) {
  const StsFrame *frame = sts_stacks_top(&session->capture->stacks, get_stack(button));
  g_autoptr(GError) error = NULL;

  if (!sts_editor_open(sts_capture_string(session->capture, frame->file), frame->line, &error))
    sts_session_notify(session, "%s", error->message);
}

static GtkWidget *make_frame(StsSession *session, StsStackId stack) {
  const StsFrame *frame = sts_stacks_top(&session->capture->stacks, stack);
  g_autofree char *function = sts_label_text(sts_capture_string(session->capture, frame->function));
  g_autofree char *place_text = sts_frame_label_place(session->capture, frame);
  GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8), *name = sts_label_new(function, "monospace");
  GtkWidget *place = sts_label_new(place_text, "caption");

  gtk_widget_set_hexpand(name, TRUE);
  sts_set_tooltip(name, function);
  g_object_set(place, "max-width-chars", 18, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
  if (frame->origin != STS_FRAME_PROGRAM)
    gtk_widget_add_css_class(name, "dim-label");
  if (frame->line > 0) {
    place = sts_link_new(place);
    sts_set_tooltip(place, _("Open in the editor"));
    connect_button(place, session, stack, G_CALLBACK(on_source));
  } else {
    gtk_widget_add_css_class(place, "dim-label");
  }
  gtk_box_append(GTK_BOX(row), name);
  gtk_box_append(GTK_BOX(row), place);
  return row;
}

/* Returns the box for the frames. */
static GtkWidget *add_fold(GtkWidget *box, StsFrameOrigin origin, guint n_frames) {
  GtkWidget *frames = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2);
  g_autofree char *title = g_strdup_printf(origin == STS_FRAME_KERNEL
                                               ? ngettext("%u kernel frame", "%u kernel frames", n_frames)
                                               : ngettext("%u library frame", "%u library frames", n_frames),
                                           n_frames);

  gtk_box_append(GTK_BOX(box), sts_expander_new(sts_label_new(title, "dim-label"), frames, FALSE));
  return frames;
}

/* How many frames from @stack outward fold together. The library call that the program made stays in
 * sight, and so does a stack that has nothing but such frames. */
static guint count_folded(const StsStacks *stacks, StsStackId stack, StsFrameOrigin own_origin) {
  StsFrameOrigin origin = sts_stacks_top(stacks, stack)->origin;
  guint n_frames = 0;

  for (; stack != STS_NO_STACK && origin != own_origin && sts_stacks_top(stacks, stack)->origin == origin;
       stack = stacks->parent[stack])
    n_frames++;
  n_frames -= n_frames > 0 && origin == STS_FRAME_LIBRARY && stack != STS_NO_STACK;
  return n_frames > 1 ? n_frames : 0;
}

GtkWidget *sts_stack_view_new(StsSession *session, StsStackId stack) {
  const StsStacks *stacks = &session->capture->stacks;
  StsFrameOrigin own_origin = sts_stacks_top(stacks, sts_stacks_skip_system(stacks, stack))->origin;
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2), *fold = NULL;
  GtkWidget *copy = sts_link_new(sts_label_new(_("Copy Stack"), "caption"));
  guint n_folded = 0, n_shown = 0;

  gtk_widget_add_css_class(box, "stack");
  gtk_widget_set_halign(copy, GTK_ALIGN_END);
  connect_button(copy, session, stack, G_CALLBACK(on_copy));
  for (; stack != STS_NO_STACK && n_shown++ < MAX_SHOWN_FRAMES; stack = stacks->parent[stack]) {
    if (n_folded == 0 && (n_folded = count_folded(stacks, stack, own_origin)) > 0)
      fold = add_fold(box, sts_stacks_top(stacks, stack)->origin, n_folded);
    gtk_box_append(GTK_BOX(n_folded > 0 ? fold : box), make_frame(session, stack));
    n_folded -= n_folded > 0;
  }
  if (stack != STS_NO_STACK)
    gtk_box_append(GTK_BOX(box), sts_label_new(_("Copy the stack to get its outer frames"), "dim-label"));
  gtk_box_append(GTK_BOX(box), copy);
  return box;
}
