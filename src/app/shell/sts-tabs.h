/* The panes under the timeline. */
#pragma once

#include <gtk/gtk.h>

/* Adds a new pane of each kind. */
void sts_tabs_fill(GtkStack *stack);

/* Alt and a digit, for the action view.show-table. */
GtkEventController *sts_tabs_new_shortcuts(void);
