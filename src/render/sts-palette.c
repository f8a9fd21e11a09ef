#include "sts-palette.h"

/* The stalls' colours differ in lightness too, so that they stay apart under each kind of colour blindness.
 */
static const StsPalette light = {
    .background = 0xffffff,
    .group_background = 0xf1f0ef,
    .border = 0xdcdbd9,
    .grid = 0xf0efee,
    .text = 0x2e3436,
    .dim_text = 0x696c6d,
    .text_on_solid = 0xffffff,
    .accent = 0x1c71d8,
    .context_switch = 0xe01b24,
    .arrow = 0x241f31,
    .foreign = 0x76757a,
    .categories = {[STS_CATEGORY_SYNCHRONIZATION] = 0xd64570,
                   [STS_CATEGORY_IO] = 0x934abf,
                   [STS_CATEGORY_SLEEP] = 0x78a6f0,
                   [STS_CATEGORY_MEMORY] = 0xfd8438,
                   [STS_CATEGORY_UI] = 0x16a0af,
                   [STS_CATEGORY_GPU] = 0x9e6c43,
                   [STS_CATEGORY_PREEMPTION] = 0xe5a808,
                   [STS_CATEGORY_UNKNOWN] = 0xb0b3ac,
                   [STS_CATEGORY_EXECUTION] = 0x2eb67d},
    .directions = {0x813d9c, 0xb04ab8},
    .hues = {0x2c75d4, 0x1b8192, 0x6a5fcb, 0xa46a00, 0x996d46, 0x38679c, 0x388547, 0xbc527b, 0xc2551c,
             0x757b1e},
    .tint = 64,
    .hatch = 208,
    .quiet_hatch = 68,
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
    .context_switch = 0xff3030,
    .arrow = 0xffffff,
    .foreign = 0x66656b,
    .categories = {[STS_CATEGORY_SYNCHRONIZATION] = 0xed7692,
                   [STS_CATEGORY_IO] = 0xbc7ce1,
                   [STS_CATEGORY_SLEEP] = 0x3a6ca4,
                   [STS_CATEGORY_MEMORY] = 0xec6a1b,
                   [STS_CATEGORY_UI] = 0x33c6d3,
                   [STS_CATEGORY_GPU] = 0xd7b083,
                   [STS_CATEGORY_PREEMPTION] = 0xfcbb30,
                   [STS_CATEGORY_UNKNOWN] = 0x636159,
                   [STS_CATEGORY_EXECUTION] = 0x2aa772},
    .directions = {0x8f4bab, 0xb04ab8},
    .hues = {0x2f74cf, 0x1c8191, 0x6a5fcb, 0xa46a00, 0x966b46, 0x3f6ea3, 0x3a8448, 0xb85079, 0xc0561e,
             0x747b1f},
    .tint = 128,
    .hatch = 208,
    .quiet_hatch = 68,
};

static const StsPalette light_high_contrast = {
    .background = 0xffffff,
    .group_background = 0xf1f0ef,
    .border = 0x767676,
    .grid = 0xd0d0d0,
    .text = 0x000000,
    .dim_text = 0x3d3d3d,
    .text_on_solid = 0xffffff,
    .accent = 0x0b52b0,
    .context_switch = 0xb00010,
    .arrow = 0x000000,
    .foreign = 0x59585c,
    .categories = {[STS_CATEGORY_SYNCHRONIZATION] = 0xd45266,
                   [STS_CATEGORY_IO] = 0x9441ae,
                   [STS_CATEGORY_SLEEP] = 0x5498e3,
                   [STS_CATEGORY_MEMORY] = 0xa43500,
                   [STS_CATEGORY_UI] = 0x00788a,
                   [STS_CATEGORY_GPU] = 0x7b5338,
                   [STS_CATEGORY_PREEMPTION] = 0xc48a00,
                   [STS_CATEGORY_UNKNOWN] = 0x919398,
                   [STS_CATEGORY_EXECUTION] = 0x1fa56e},
    .directions = {0x7e3b98, 0x87388d},
    .hues = {0x2158a0, 0x14616e, 0x554ca4, 0x7b4f00, 0x735235, 0x315a89, 0x2a6436, 0x8d3e5c, 0x924015,
             0x575c16},
    .tint = 88,
    .hatch = 256,
    .quiet_hatch = 104,
};

static const StsPalette dark_high_contrast = {
    .background = 0x1e1e1e,
    .group_background = 0x2d2d2d,
    .border = 0x909090,
    .grid = 0x4a4a4a,
    .text = 0xffffff,
    .dim_text = 0xd8d8d8,
    .text_on_solid = 0x000000,
    .accent = 0x9cc6f7,
    .context_switch = 0xff3030,
    .arrow = 0xffffff,
    .foreign = 0x959599,
    .categories = {[STS_CATEGORY_SYNCHRONIZATION] = 0xe46a87,
                   [STS_CATEGORY_IO] = 0xa354aa,
                   [STS_CATEGORY_SLEEP] = 0x5693d8,
                   [STS_CATEGORY_MEMORY] = 0xfb9a4c,
                   [STS_CATEGORY_UI] = 0x46cfe4,
                   [STS_CATEGORY_GPU] = 0xbe9169,
                   [STS_CATEGORY_PREEMPTION] = 0xf4c02c,
                   [STS_CATEGORY_UNKNOWN] = 0xadafb3,
                   [STS_CATEGORY_EXECUTION] = 0x33c489},
    .directions = {0xb385c6, 0xc57acb},
    .hues = {0x6598db, 0x52a1ad, 0x958dda, 0xbb8e39, 0xb09074, 0x7899be, 0x6aa275, 0xcb7f9d, 0xd0835a,
             0x959b52},
    .tint = 100,
    .hatch = 256,
    .quiet_hatch = 104,
};

const StsPalette *sts_palette_get(gboolean is_dark) {
  return is_dark ? &dark : &light;
}

const StsPalette *sts_palette_get_high_contrast(gboolean is_dark) {
  return is_dark ? &dark_high_contrast : &light_high_contrast;
}

StsColor sts_palette_pick(const StsPalette *self, const char *name) {
  return self->hues[g_str_hash(name) % STS_N_HUES];
}

void sts_color_use(StsColor color, cairo_t *cr) {
  cairo_set_source_rgb(cr, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0);
}

StsColor sts_palette_get_pattern_ground(const StsPalette *self, guint pattern) {
  if (pattern >= STS_PATTERN_UNKNOWN_TIME)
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
  } else if (pattern >= STS_PATTERN_IDLE) {
    StsColor greyed = sts_color_mix(self->categories[pattern - STS_PATTERN_IDLE], self->dim_text, 96);
    sts_color_use(sts_color_mix(self->background, greyed, self->quiet_hatch), cr);
    trace_hatch(cr, left, top, width, height);
  } else if (pattern != STS_CATEGORY_EXECUTION) {
    sts_color_use(sts_color_mix(self->background, self->categories[pattern], self->hatch), cr);
    trace_hatch(cr, left, top, width, height);
  }
  cairo_stroke(cr);
  cairo_restore(cr);
}
