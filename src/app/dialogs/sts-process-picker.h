/* Asks which running process to record. */
#pragma once

#include <gtk/gtk.h>

typedef void (*StsProcessChosenFunc)(gpointer parent, int pid, const char *name);

/* Calls @chosen unless the user cancels. */
void sts_process_picker_show(GtkWindow *parent, StsProcessChosenFunc chosen);
