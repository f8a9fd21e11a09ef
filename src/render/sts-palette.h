/* The timeline's colours, light and dark, and each in high contrast. */
#pragma once

#include <cairo.h>

#include "sts-terms.h"

/* 0xRRGGBB. */
typedef guint32 StsColor;

enum { STS_N_HUES = 10 };

typedef struct {
  StsColor background, group_background, border, grid;
  StsColor text, dim_text, text_on_solid;
  StsColor accent, context_switch, arrow;
  StsColor foreign; /* whatever belongs to other processes */
  StsColor categories[STS_N_CATEGORIES + 1];
  StsColor directions[STS_N_DIRECTIONS];
  StsColor hues[STS_N_HUES]; /* for threads, and thinned for markers */
  guint tint;                /* of 256: how much of a colour a pale fill has */
  guint hatch;               /* the same for a hatch's lines */
  guint quiet_hatch;         /* and for those of an idle wait's */
} StsPalette;

const StsPalette *sts_palette_get(gboolean dark);
const StsPalette *sts_palette_get_high_contrast(gboolean dark);

/* @amount of 256 is @over's share. */
static inline StsColor sts_color_mix(StsColor under, StsColor over, guint amount) {
  guint32 red_blue = (under & 0xff00ff) * (256 - amount) + (over & 0xff00ff) * amount;
  guint32 green = (under & 0xff00) * (256 - amount) + (over & 0xff00) * amount;

  return (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

/* A fill that ordinary text is readable on. */
static inline StsColor sts_palette_pale(const StsPalette *self, StsColor color) {
  return sts_color_mix(self->background, color, self->tint);
}

/* A bar in the strip of frame times. */
static inline StsColor sts_palette_get_bar(const StsPalette *self, gboolean is_slow) {
  return is_slow ? self->context_switch
                 : sts_color_mix(self->background, self->dim_text, self->hatch * 2 / 3);
}

/* The same for one name in every capture. */
StsColor sts_palette_pick(const StsPalette *self, const char *name);

void sts_color_use(StsColor color, cairo_t *cr);

/* Patterns are numbered by StsCategory, execution being solid. Unknown time follows, and then each
 * category again for its idle waits. */
enum {
  STS_PATTERN_UNKNOWN_TIME = STS_N_CATEGORIES + 1,
  STS_PATTERN_IDLE,
  STS_N_PATTERNS = STS_PATTERN_IDLE + STS_N_CATEGORIES
};

enum { STS_TILE_SIZE = 8 };

/* Fills a rectangle. The pattern repeats every tile, counted from the origin. */
void sts_palette_paint_pattern(const StsPalette *self, guint pattern, cairo_t *cr, int left, int top,
                               int width, int height);

/* What a pattern's lines are drawn on. */
StsColor sts_palette_get_pattern_ground(const StsPalette *self, guint pattern);
