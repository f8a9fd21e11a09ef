#include "sts-divider.h"

#include "sts-settings.h"

typedef struct {
  const char *key;
  double share;
  int size;     /* as last restored or saved; 0 until the paned has been laid out */
  int own_size; /* what the end child has when nothing is lent to it; 0 while nothing is */
} Divider;

/* The position counts from the start, and so changes with the window's size. */
static int measure_room(GtkPaned *paned) {
  GtkOrientation orientation = gtk_orientable_get_orientation(GTK_ORIENTABLE(paned));
  int max_position, width, height;

  g_object_get(paned, "max-position", &max_position, NULL);
  gtk_widget_get_size_request(gtk_paned_get_end_child(paned), &width, &height);
  return max_position + (orientation == GTK_ORIENTATION_HORIZONTAL ? width : height);
}

static void restore(GtkPaned *paned, GParamSpec *property, Divider *self) {
  int room = measure_room(paned), saved = g_settings_get_int(sts_settings_get(), self->key), least, most;

  if (self->size > 0)
    return;
  g_object_get(paned, "min-position", &least, "max-position", &most, NULL);
  int position = CLAMP(room - (saved > 0 ? saved : (int)(room * self->share)), least, most);
  self->size = room - position;
  gtk_paned_set_position(paned, position);
}

static void save(GtkPaned *paned, GParamSpec *property, Divider *self) {
  if (self->size == 0 || !gtk_widget_get_mapped(GTK_WIDGET(paned)))
    return;
  int size = measure_room(paned) - gtk_paned_get_position(paned);
  if (size == self->size)
    return;
  g_settings_set_int(sts_settings_get(), self->key, size);
  self->size = size;
  self->own_size = 0;
}

void sts_divider_lend(GtkPaned *paned, double share) {
  Divider *self = g_object_get_data(G_OBJECT(paned), "divider");

  if (self->size == 0 || !gtk_widget_get_mapped(GTK_WIDGET(paned)) ||
      !gtk_widget_get_visible(gtk_paned_get_end_child(paned)))
    return;
  int room = measure_room(paned), own_size = self->own_size > 0 ? self->own_size : self->size, least, natural;
  g_object_get(paned, "min-position", &least, NULL);
  gtk_widget_measure(gtk_paned_get_end_child(paned), gtk_orientable_get_orientation(GTK_ORIENTABLE(paned)),
                     -1, NULL, &natural, NULL, NULL);
  self->size = share == 0 ? own_size : MAX(self->size, MIN(natural, MIN((int)(room * share), room - least)));
  self->own_size = self->size > own_size ? own_size : 0;
  gtk_paned_set_position(paned, room - self->size);
}

void sts_divider_remember(GtkPaned *paned, const char *key, double share) {
  Divider *self = g_memdup2(&(Divider){key, share}, sizeof(Divider));

  g_object_set_data_full(G_OBJECT(paned), "divider", self, g_free);
  g_signal_connect(paned, "notify::max-position", G_CALLBACK(restore), self);
  g_signal_connect(paned, "notify::position", G_CALLBACK(save), self);
}
