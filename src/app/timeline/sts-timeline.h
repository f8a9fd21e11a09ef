/* The timeline: overview, ruler and lanes, with their scroll bars. */
#pragma once

#include "sts-pane.h"

#define STS_TYPE_TIMELINE (sts_timeline_get_type())
G_DECLARE_FINAL_TYPE(StsTimeline, sts_timeline, STS, TIMELINE, StsPane)

/* What is shown now. It is valid until the session changes. */
StsScene sts_timeline_get_scene(StsTimeline *self);

/* The StsCanvasArea that the scene is painted in. */
GtkWidget *sts_timeline_get_area(StsTimeline *self);

/* About the pointer; if that is elsewhere, about the selection or the middle. */
void sts_timeline_zoom(StsTimeline *self, double factor);
void sts_timeline_zoom_to_selection(StsTimeline *self);

/* Gives the focus to the field that finds lanes. */
void sts_timeline_focus_find(StsTimeline *self);

void sts_timeline_export(StsTimeline *self, GFile *file);
