/* The panes under the timeline. */
#pragma once

#include <gtk/gtk.h>

/* Adds a new pane of each kind. */
void sts_tabs_fill(GtkStack *stack);

/* Any name that is no tab's shows Why, and "outliers" that part of it. */
void sts_tabs_show(GtkStack *stack, const char *name);

/* Alt and a digit, for the action view.show-table. */
GtkEventController *sts_tabs_new_shortcuts(void);
