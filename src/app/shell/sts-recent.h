/* The captures that were opened lately, kept in the desktop's list of recent files. */
#pragma once

#include <gtk/gtk.h>

void sts_recent_add(const char *path);

/* Keeps the Open menu and @list filled with entries for the action win.open-uri, for as long as @list lives.
 * @group, which holds the list, is hidden while it is empty. */
void sts_recent_show_in(GtkListBox *list, GtkWidget *group);
