/* Everything that shows one open capture: the timeline and the panes around it. */
#pragma once

#include "sts-pane.h"

#define STS_TYPE_WORKSPACE (sts_workspace_get_type())
G_DECLARE_FINAL_TYPE(StsWorkspace, sts_workspace, STS, WORKSPACE, StsPane)

/* It is built over several turns of the main loop. Put it into its window at once, but show it only when it
 * emits "ready". */
StsWorkspace *sts_workspace_new(StsCapture *capture);

/* The actions named "view.…". The window offers them, since its menus lie outside the workspace. */
GActionGroup *sts_workspace_get_actions(StsWorkspace *self);

/* Where to look for the symbols of a capture to compare with, before the folders in the settings. */
void sts_workspace_set_symbol_dirs(StsWorkspace *self, const char *const *symbol_dirs);
