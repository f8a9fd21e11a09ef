/* The strip of frame or task times above the timeline. */
#pragma once

#include "sts-timeline-view.h"

void sts_timeline_init_strip(StsTimeline *self);

/* Shows it if the session has a series, and tells screen readers of its selected bar. */
void sts_timeline_refresh_strip(StsTimeline *self);
