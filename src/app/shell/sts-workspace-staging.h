/* Builds and shows a workspace in steps, none of which keeps the window from answering. */
#pragma once

#include "sts-workspace.h"

/* It has a session, but no tabs yet. */
void sts_workspace_begin_staging(StsWorkspace *self);
