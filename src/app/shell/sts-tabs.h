/* The panes under the timeline. */
#pragma once

#include <gtk/gtk.h>

/* Adds a new pane of the first kind that @stack lacks. NULL if it has them all. */
GtkWidget *sts_tabs_add_next(GtkStack *stack);

/* Any name that is no tab's shows Why, and "outliers" that part of it. */
void sts_tabs_show(GtkStack *stack, const char *name);

/* Alt and a digit, for the action view.show-table. */
GtkEventController *sts_tabs_new_shortcuts(void);
