/* Menus. GTK 4.8 never frees a section that a popover has shown, so all sections are in menus.ui, which the
 * program loads once. */
#pragma once

#include <gtk/gtk.h>

/* A menu or section of menus.ui. The application owns it, and all windows share it. */
GMenu *sts_menu_get(const char *id);

/* The same, for filling anew. */
GMenu *sts_menu_get_emptied(const char *id);

/* Menus read an underscore as a mnemonic. */
void sts_menu_append_plain(GMenu *menu, const char *label, const char *action, GVariant *target);

/* Opens @menu at a point of @parent, which gets the focus back when it closes. */
void sts_menu_pop_up(GMenuModel *menu, GtkWidget *parent, double x, double y);
