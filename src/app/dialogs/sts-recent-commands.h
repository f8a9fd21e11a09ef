/* The commands that were recorded lately. They can hold secrets, so they are kept only if, and for as long
 * as, the desktop keeps a history of files. */
#pragma once

#include <gtk/gtk.h>

typedef void (*StsCommandChosenFunc)(gpointer owner, const char *command, const char *folder);

/* Leaves out one that starts with a space, or seems to hold a password or a token. */
void sts_recent_commands_add(const char *command, const char *folder);

/* Lists them under @button, which @owner must outlive. The latest is chosen at once. */
void sts_recent_commands_offer(GtkMenuButton *button, StsCommandChosenFunc chosen, gpointer owner);
