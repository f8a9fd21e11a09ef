/* What a second capture adds to the workspace: its own page of details, and its share of the keys. */
#pragma once

#include "sts-timeline.h"

typedef struct _StsWorkspace StsWorkspace;

void sts_workspace_init_comparing(StsWorkspace *self);

/* The other capture's timeline while that or its details have the focus; else the workspace's own. */
StsTimeline *sts_workspace_get_focused_timeline(StsWorkspace *self);
