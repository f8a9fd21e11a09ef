/* The fields that the workspace's files share. */
#pragma once

#include "sts-overview-panes.h"
#include "sts-panes.h"
#include "sts-timeline-pair.h"
#include "sts-why-panes.h"

struct _StsWorkspace {
  StsPane pane;
  AdwToastOverlay *toasts;
  GtkRevealer *banner;
  GtkBox *warnings;
  GtkWidget *sidebar, *tables;
  GtkPaned *columns, *rows;
  GtkStack *sidebar_stack, *tables_stack;
  StsTimelinePair *pair;
  StsTimeline *timeline;
  StsOverviewPane *overview;
  StsSearchPane *search;
  StsActivityList *activities;

  guint stage, staging_source; /* see sts-workspace-staging.c */
  StsQuery copying, revealing;
  StsFilter *facets; /* the selection's filter as last seen, without a range; can be NULL */
  GSimpleActionGroup *actions;
  AdwToast *toast;                        /* weak */
  GtkWindow *facet_windows[STS_N_FACETS]; /* weak */
};
