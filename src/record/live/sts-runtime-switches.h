/* The variables that make a runtime list its generated code. They are set for any command, since it may start
 * such a runtime later. The lists go to a folder that lasts as long as the recording. */
#pragma once

#include <gio/gio.h>

/* Makes the folder. NULL if the user has settings of their own for every such runtime, in the environment or
 * among the command's @assignments, or if it fails. */
char *sts_runtime_switches_prepare(const char *const *assignments);

void sts_runtime_switches_set(const char *folder, const char *const *assignments,
                              GSubprocessLauncher *launcher);

/* Removes @folder with its files, and frees its name. */
void sts_runtime_switches_clean_up(char *folder);

/* Whether @path lies in such a folder. */
gboolean sts_runtime_switches_own_path(const char *path);
