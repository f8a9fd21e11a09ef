/* A call tree's flame graph, with its scroll bar. A click or Enter zooms to a frame, and the arrow keys go
 * from frame to frame. Each emits "node-selected", with the node. */
#pragma once

#include <adwaita.h>

#include "sts-call-tree.h"

#define STS_TYPE_FLAME_VIEW (sts_flame_view_get_type())
G_DECLARE_FINAL_TYPE(StsFlameView, sts_flame_view, STS, FLAME_VIEW, AdwBin)

/* @tree can be NULL. Takes @before, which is optional: each node's total in another capture. */
void sts_flame_view_show(StsFlameView *self, StsCallTree *tree, gint64 *before);

/* NULL if it shows none. */
StsCallTree *sts_flame_view_get_tree(StsFlameView *self);

void sts_flame_view_select(StsFlameView *self, guint32 node);
