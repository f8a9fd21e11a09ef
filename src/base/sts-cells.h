/* Memory for whatever grows with the number of events. It comes from the heap until the program asks for a
 * scratch file, whose pages the kernel can write out and take back. */
#pragma once

#include <glib.h>

/* Like g_malloc_n(), g_malloc0_n(), g_realloc_n() and g_free(). */
gpointer sts_cells_new(gsize n_cells, gsize width);
gpointer sts_cells_new0(gsize n_cells, gsize width);
gpointer sts_cells_resize(gpointer cells, gsize n_cells, gsize width);
void sts_cells_free(gpointer cells);

static inline void sts_cells_clear(gpointer address) {
  sts_cells_free(*(gpointer *)address);
  *(gpointer *)address = NULL;
}

#define sts_autocells __attribute__((cleanup(sts_cells_clear)))

/* For the rest of the process: once it uses @limit bytes, cells go into a nameless file in @folder, and
 * about as much of that file and of mapped ones stays resident. Where @folder has no room, they stay on the
 * heap. Call it at most once. */
void sts_cells_spill_beyond(guint64 limit, const char *folder);
