/* Paints a scene. Its cost follows the pixels, not the events. */
#pragma once

#include "sts-canvas.h"
#include "sts-scene.h"

/* @surface is the scene's size times @scale. */
void sts_paint(const StsScene *scene, StsCanvas *canvas, cairo_surface_t *surface, int scale);

/* Saves the scene as PNG, SVG or PDF, as @path ends. An existing file is replaced only by a finished one. */
gboolean sts_paint_to_file(const StsScene *scene, const char *font_family, const char *path, GError **error);

/* Whether @path ends in one of those three. */
gboolean sts_paint_check_path(const char *path, GError **error);
