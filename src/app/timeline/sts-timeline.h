/* The timeline: overview, ruler and lanes, with their scroll bars. */
#pragma once

#include "sts-pane.h"
#include "sts-timeline-view.h"

#define STS_TYPE_TIMELINE (sts_timeline_get_type())
G_DECLARE_FINAL_TYPE(StsTimeline, sts_timeline, STS, TIMELINE, StsPane)

/* The StsCanvasArea that the scene is painted in. */
GtkWidget *sts_timeline_get_area(StsTimeline *self);

/* Gives the focus to the field that finds lanes. */
void sts_timeline_focus_find(StsTimeline *self);

void sts_timeline_export(StsTimeline *self, GFile *file);
