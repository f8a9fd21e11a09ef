/* The actions named "view.…". Those with a direction take -1 or 1. */
#pragma once

typedef struct _StsWorkspace StsWorkspace;

void sts_workspace_init_actions(StsWorkspace *self);

/* Decides which of them are enabled. */
void sts_workspace_update_actions(StsWorkspace *self);
