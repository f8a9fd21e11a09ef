/* Remembers where the user has put the divider of a GtkPaned. */
#pragma once

#include <gtk/gtk.h>

/* The settings' @key keeps the size of the end child, which must not shrink. While it is 0, the child gets
 * @share of the room, or its least size. */
void sts_divider_remember(GtkPaned *paned, const char *key, double share);
