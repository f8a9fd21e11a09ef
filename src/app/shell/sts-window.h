/* The main window: it opens captures, and holds the workspace of the one that is open. */
#pragma once

#include "sts-workspace.h"

#define STS_TYPE_WINDOW (sts_window_get_type())
G_DECLARE_FINAL_TYPE(StsWindow, sts_window, STS, WINDOW, AdwApplicationWindow)

#define STS_DEFAULT_DEMO "game.stallscope.xz"

/* @symbol_dirs, which can be NULL, are searched before those in the settings. */
StsWindow *sts_window_new(GtkApplication *application, const char *const *symbol_dirs);

/* Cancels a load that is under way. "-" is standard input. */
void sts_window_open(StsWindow *self, const char *path);

gboolean sts_window_is_loading(StsWindow *self);

/* NULL while no capture is open. */
StsWorkspace *sts_window_get_workspace(StsWindow *self);
