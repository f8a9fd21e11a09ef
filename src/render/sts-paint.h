/* Paints a scene. Its cost follows the pixels, not the events. */
#pragma once

#include "sts-canvas.h"
#include "sts-scene.h"

/* The canvas must have begun on a surface of the scene's size, times its scale. */
void sts_paint(const StsScene *scene, StsCanvas *canvas);

/* The same with the strip above and a legend beneath, and with no hints. These margins lie within the scene's
 * height, and are left out where they would take all of it. */
void sts_paint_picture(const StsScene *scene, StsCanvas *canvas);
int sts_paint_measure_margins(const StsScene *scene);

/* Saves that picture as PNG, SVG or PDF, as @path ends. An existing file is replaced only by a finished one.
 */
gboolean sts_paint_to_file(const StsScene *scene, const StsPalette *palette, const char *font_family,
                           const char *path, GError **error);

/* Whether @path ends in one of those three. */
gboolean sts_paint_check_path(const char *path, GError **error);
