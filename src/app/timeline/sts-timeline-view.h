/* What part of the capture the timeline shows. */
#pragma once

#include "sts-pick.h"

typedef struct _StsTimeline StsTimeline;

/* What is shown now. It is valid until the session changes. */
StsScene sts_timeline_get_scene(StsTimeline *self);

/* At a point of the widget. */
StsPick sts_timeline_pick(StsTimeline *self, double x, double y);

/* About the pointer; if that is elsewhere, about the selection or the middle. */
void sts_timeline_zoom(StsTimeline *self, double factor);
void sts_timeline_zoom_to_selection(StsTimeline *self);

void sts_timeline_scroll_to_lane(StsTimeline *self, StsLaneId id);

/* Folds or unfolds a group, or a thread's flame chart. Returns whether the lane has anything to fold. */
gboolean sts_timeline_toggle_fold(StsTimeline *self, StsLaneId id);

/* Focuses the group's heading, unfolds it, and brings its lanes into sight. */
void sts_timeline_go_to_group(StsTimeline *self, StsLaneGroup group);

/* Once the lanes have changed: shows as much as fits of what was unfolded. */
void sts_timeline_show_opened(StsTimeline *self);
