/* The timeline's pointer gestures and arrow keys. */
#pragma once

#include "sts-timeline-view.h"

void sts_timeline_init_input(StsTimeline *self);
