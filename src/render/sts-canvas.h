/* What the timeline is painted with: boxes and labels, in device pixels. On an image it writes the pixels
 * itself, which is some thirty times faster than a cairo fill for each column; on SVG or PDF it uses cairo.
 */
#pragma once

#include <pango/pangocairo.h>

#include "sts-palette.h"

/* Half-open. */
typedef struct {
  int left, top, right, bottom;
} StsBox;

typedef enum {
  STS_LABEL_PLAIN = 0,
  STS_LABEL_BOLD = 1 << 0,
  STS_LABEL_SMALL = 1 << 1,
  STS_LABEL_RIGHT = 1 << 2,
  STS_LABEL_WHOLE = 1 << 3, /* left out, not shortened, if it does not fit */
} StsLabelStyle;

typedef struct _StsCanvas StsCanvas;

/* Keeps its tiles and text layouts from one picture to the next. */
StsCanvas *sts_canvas_new(const char *font_family);
void sts_canvas_free(StsCanvas *self);

/* For large text, on an image only: everything is painted @stretch times as large, which is at least 1 and
 * need not be whole. The image must have that many times the pixels. To be called before beginning. */
void sts_canvas_set_stretch(StsCanvas *self, double stretch);

/* An image must be ARGB32 or RGB24, with no device scale. A logical pixel is @scale device pixels. */
void sts_canvas_begin(StsCanvas *self, cairo_surface_t *surface, const StsPalette *palette, int scale);
void sts_canvas_end(StsCanvas *self);

/* Moves the origin down, for the next part of a picture that is not stretched. The clip must be set again. */
void sts_canvas_move_down(StsCanvas *self, int distance);

const StsPalette *sts_canvas_get_palette(const StsCanvas *self);
int sts_canvas_get_scale(const StsCanvas *self);

/* On an image, and while the clip stays as it is, several threads may paint boxes and labels that lie apart.
 */
gboolean sts_canvas_is_image(const StsCanvas *self);

/* For curves. It has the canvas's clip. */
cairo_t *sts_canvas_get_cairo(StsCanvas *self);

/* Must lie within the surface, and be set before anything is painted. */
void sts_canvas_set_clip(StsCanvas *self, StsBox clip);

void sts_canvas_fill(StsCanvas *self, StsBox box, StsColor color);
void sts_canvas_fill_pattern(StsCanvas *self, StsBox box, guint pattern);

typedef struct {
  int top;
  guint pattern;
} StsBand;

/* Fills column @x upward from @bottom, with each band's pattern as far as its top. Tops must not fall. */
void sts_canvas_stack_bands(StsCanvas *self, int x, int bottom, const StsBand *bands, int n_bands);

/* Lays @color over the box, at @amount of 256. */
void sts_canvas_veil(StsCanvas *self, StsBox box, StsColor color, guint amount);
void sts_canvas_outline(StsCanvas *self, StsBox box, StsColor color, int thickness);

/* @text is plain, as from sts-labels.h. */
int sts_canvas_measure(StsCanvas *self, const char *text, StsLabelStyle style);

/* One line, centred between the box's top and bottom, and shortened to fit. Returns its width. */
int sts_canvas_label(StsCanvas *self, StsBox box, const char *text, StsColor color, StsLabelStyle style);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsCanvas, sts_canvas_free)
