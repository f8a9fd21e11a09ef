/* Remembers where the user has put the divider of a GtkPaned. */
#pragma once

#include <gtk/gtk.h>

/* The settings' @key keeps the size of the end child, which must not shrink. While it is 0, the child gets
 * @share of the room, or its least size. */
void sts_divider_remember(GtkPaned *paned, const char *key, double share);

/* Grows the end child to its natural size, up to @share of the room, which is not remembered. 0 takes that
 * back, unless the user has moved the divider since. */
void sts_divider_lend(GtkPaned *paned, double share);
