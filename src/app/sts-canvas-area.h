/* A widget that is painted through an StsCanvas. Its "paint" signal gives one that has begun, is clipped
 * to the widget, and is cleared. */
#pragma once

#include <gtk/gtk.h>

#include "sts-canvas.h"

#define STS_TYPE_CANVAS_AREA (sts_canvas_area_get_type())
G_DECLARE_FINAL_TYPE(StsCanvasArea, sts_canvas_area, STS, CANVAS_AREA, GtkDrawingArea)

/* The family of the desktop's font, which the widget owns. */
const char *sts_canvas_area_get_font(StsCanvasArea *self);
