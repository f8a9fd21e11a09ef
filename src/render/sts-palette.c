#include "sts-palette.h"

static const StsPalette light = {
    .background = 0xffffff,
    .group_background = 0xf1f0ef,
    .border = 0xdcdbd9,
    .grid = 0xf0efee,
    .text = 0x2e3436,
    .dim_text = 0x6f7273,
    .text_on_solid = 0xffffff,
    .accent = 0x1c71d8,
    .context_switch = 0xe01b24,
    .arrow = 0x241f31,
    .foreign = 0x85848a,
    .categories = {[STS_CATEGORY_SYNCHRONIZATION] = 0xe5607c,
                   [STS_CATEGORY_IO] = 0xa04fc0,
                   [STS_CATEGORY_SLEEP] = 0x62a0ea,
                   [STS_CATEGORY_MEMORY] = 0xf07316,
                   [STS_CATEGORY_UI] = 0x14a3b0,
                   [STS_CATEGORY_GPU] = 0x986a44,
                   [STS_CATEGORY_PREEMPTION] = 0xe5a50a,
                   [STS_CATEGORY_UNKNOWN] = 0x8d8c91,
                   [STS_CATEGORY_EXECUTION] = 0x2eb67d},
    .directions = {0x813d9c, 0xb04ab8},
    .hues = {0x2f7bde, 0x1d8a9c, 0x6a5fcb, 0xb27300, 0x9c6f48, 0x38679c, 0x3a8a4a, 0xc2557f, 0xcc5a1e,
             0x7d8420},
    .tint = 64,
};

static const StsPalette dark = {
    .background = 0x1e1e1e,
    .group_background = 0x2d2d2d,
    .border = 0x3d3d3d,
    .grid = 0x292929,
    .text = 0xf2f2f2,
    .dim_text = 0xa2a2a2,
    .text_on_solid = 0xffffff,
    .accent = 0x78aeed,
    .context_switch = 0xff4a4a,
    .arrow = 0xffffff,
    .foreign = 0x66656b,
    .categories = {[STS_CATEGORY_SYNCHRONIZATION] = 0xe86f89,
                   [STS_CATEGORY_IO] = 0xbd78db,
                   [STS_CATEGORY_SLEEP] = 0x5b93d6,
                   [STS_CATEGORY_MEMORY] = 0xf58a3c,
                   [STS_CATEGORY_UI] = 0x35c2cf,
                   [STS_CATEGORY_GPU] = 0xb98d66,
                   [STS_CATEGORY_PREEMPTION] = 0xf0bb2e,
                   [STS_CATEGORY_UNKNOWN] = 0x939297,
                   [STS_CATEGORY_EXECUTION] = 0x2aa772},
    .directions = {0x8f4bab, 0xb04ab8},
    .hues = {0x2f74cf, 0x1d8494, 0x6a5fcb, 0xa86d00, 0x966b46, 0x3f6ea3, 0x3a8448, 0xb85079, 0xc0561e,
             0x777e20},
    .tint = 128,
};

const StsPalette *sts_palette_get(gboolean is_dark) {
  return is_dark ? &dark : &light;
}

StsColor sts_palette_pick(const StsPalette *self, const char *name) {
  return self->hues[g_str_hash(name) % STS_N_HUES];
}

void sts_color_use(StsColor color, cairo_t *cr) {
  cairo_set_source_rgb(cr, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0);
}

StsColor sts_palette_get_pattern_ground(const StsPalette *self, guint pattern) {
  if (pattern == STS_PATTERN_UNKNOWN_TIME)
    return self->background;
  return sts_color_mix(self->background, self->categories[pattern],
                       pattern == STS_CATEGORY_EXECUTION ? 256 : 40);
}

static int start_of_tile(int coordinate) {
  return coordinate - coordinate % STS_TILE_SIZE;
}

/* Two dots a tile, as dashed lines. */
static void trace_dots(cairo_t *cr, int left, int top, int width, int height) {
  cairo_set_dash(cr, (double[]){1, STS_TILE_SIZE - 1}, 2, 0);
  cairo_set_line_width(cr, 1);
  for (int y = start_of_tile(top) + 1; y < top + height; y += STS_TILE_SIZE / 2) {
    cairo_move_to(cr, start_of_tile(left) + y % STS_TILE_SIZE, y + 0.5);
    cairo_line_to(cr, left + width + STS_TILE_SIZE, y + 0.5);
  }
}

/* The lines start and end outside the rectangle, so that its edges cut them cleanly. */
static void trace_hatch(cairo_t *cr, int left, int top, int width, int height) {
  int y = start_of_tile(top) - STS_TILE_SIZE, reach = start_of_tile(height) + 4 * STS_TILE_SIZE;

  cairo_set_line_width(cr, 0.85);
  for (int x = start_of_tile(left) - reach; x <= left + width; x += STS_TILE_SIZE) {
    cairo_move_to(cr, x, y);
    cairo_rel_line_to(cr, reach, reach);
    cairo_move_to(cr, x + reach + 1, y);
    cairo_rel_line_to(cr, -reach, reach);
  }
}

void sts_palette_paint_pattern(const StsPalette *self, guint pattern, cairo_t *cr, int left, int top,
                               int width, int height) {
  cairo_save(cr);
  cairo_rectangle(cr, left, top, width, height);
  sts_color_use(sts_palette_get_pattern_ground(self, pattern), cr);
  cairo_fill_preserve(cr);
  cairo_clip(cr);
  if (pattern == STS_PATTERN_UNKNOWN_TIME) {
    sts_color_use(sts_color_mix(self->background, self->dim_text, 150), cr);
    trace_dots(cr, left, top, width, height);
  } else if (pattern != STS_CATEGORY_EXECUTION) {
    sts_color_use(sts_color_mix(self->background, self->categories[pattern], 190), cr);
    trace_hatch(cr, left, top, width, height);
  }
  cairo_stroke(cr);
  cairo_restore(cr);
}
