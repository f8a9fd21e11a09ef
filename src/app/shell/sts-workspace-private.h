/* What the workspace's files share. */
#pragma once

#include "sts-panes.h"
#include "sts-timeline.h"
#include "sts-why-panes.h"
#include "sts-workspace.h"

struct _StsWorkspace {
  StsPane pane;
  AdwToastOverlay *toasts;
  GtkRevealer *banner;
  GtkBox *warnings;
  GtkWidget *sidebar, *tables;
  GtkPaned *columns, *rows;
  GtkStack *sidebar_stack, *tables_stack;
  StsTimeline *timeline;
  StsSearchPane *search;
  StsRangeDetails *range_details;
  StsFindingsPane *findings;
  StsActivityList *activities;

  GSimpleActionGroup *actions;
  AdwToast *toast;                        /* weak */
  GtkWindow *facet_windows[STS_N_FACETS]; /* weak */
};

void sts_workspace_init_actions(StsWorkspace *self);

/* Decides which of them are enabled. */
void sts_workspace_update_actions(StsWorkspace *self);

void sts_workspace_list_facet(StsWorkspace *self, StsFacet facet);
