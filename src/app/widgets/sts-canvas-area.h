/* A widget that is painted through an StsCanvas. Its "paint" signal gives one that has begun, is clipped
 * to the widget, and is cleared. Under large text the whole picture is stretched, so the painter's
 * coordinates are not the widget's. */
#pragma once

#include <gtk/gtk.h>

#include "sts-canvas.h"

#define STS_TYPE_CANVAS_AREA (sts_canvas_area_get_type())
G_DECLARE_FINAL_TYPE(StsCanvasArea, sts_canvas_area, STS, CANVAS_AREA, GtkDrawingArea)

/* The family of the desktop's font, which the widget owns. */
const char *sts_canvas_area_get_font(StsCanvasArea *self);

/* In the painter's coordinates. */
int sts_canvas_area_get_width(StsCanvasArea *self);
int sts_canvas_area_get_height(StsCanvasArea *self);

/* How many of the widget's pixels one of the painter's is. */
double sts_canvas_area_get_stretch(StsCanvasArea *self);

/* Turns a point or a distance of the widget into the painter's. */
void sts_canvas_area_locate(StsCanvasArea *self, double *x, double *y);

/* Tells screen readers what the picture is, and what is @selected in it, which can be NULL. */
void sts_canvas_area_report(StsCanvasArea *self, const char *name, const char *selected);
