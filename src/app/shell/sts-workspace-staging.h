/* Builds and shows a workspace in steps, none of which keeps the window from answering. */
#pragma once

#include <glib.h>

typedef struct _StsWorkspace StsWorkspace;

/* It has a session, but no tabs yet. */
void sts_workspace_begin_staging(StsWorkspace *self);

/* Whether all of its panes are there, which takes a few frames from when it is shown. */
gboolean sts_workspace_is_complete(StsWorkspace *self);
