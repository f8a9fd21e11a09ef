/* Names controls for screen readers. GTK 4.8 calls a button by its class unless it has a plain label. */
#pragma once

#include <gtk/gtk.h>

/* From now on, each button that appears is called by its labels, or else by its tooltip. */
void sts_accessibility_init(void);

/* Gives any widget a name of its own. */
void sts_set_name(GtkWidget *widget, const char *name);
