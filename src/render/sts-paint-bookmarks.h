/* Bookmarks in the timeline: a flag with the note on the ruler, and marks in the overview and on the element.
 */
#pragma once

#include "sts-bookmarks.h"
#include "sts-brush.h"

void sts_paint_bookmarks(const StsBrush *brush);

/* The one whose flag is at that point, or NULL. */
const StsBookmark *sts_scene_pick_bookmark(const StsScene *self, double x, double y);
