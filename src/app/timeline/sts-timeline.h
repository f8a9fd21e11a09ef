/* The timeline: strip, overview, ruler and lanes, with their scroll bars. */
#pragma once

#include "sts-pane.h"
#include "sts-timeline-view.h"

#define STS_TYPE_TIMELINE (sts_timeline_get_type())
G_DECLARE_FINAL_TYPE(StsTimeline, sts_timeline, STS, TIMELINE, StsPane)

/* The StsCanvasArea that the scene is painted in. */
GtkWidget *sts_timeline_get_area(StsTimeline *self);

/* For little room: without the strip, the overview and the dock. */
void sts_timeline_set_compact(StsTimeline *self, gboolean is_compact);

/* Gives the focus to the field that finds lanes. */
void sts_timeline_focus_find(StsTimeline *self);

void sts_timeline_export(StsTimeline *self, GFile *file);
