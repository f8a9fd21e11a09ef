#include "sts-canvas.h"

#include <pthread.h>

#define OPAQUE 0xff000000U
#define FONT_STYLES (STS_LABEL_BOLD | STS_LABEL_SMALL)

enum { MAX_CACHED_LAYOUTS = 4096, MAX_LABEL_CHARACTERS = 300 };

struct _StsCanvas {
  pthread_mutex_t text_lock; /* not GLib's, which ThreadSanitizer cannot see */
  PangoContext *pango;
  char *font_family;
  GHashTable *layouts[FONT_STYLES + 1]; /* text → PangoLayout */

  const StsPalette *palette;
  int scale;
  double stretch;
  guint32 *tile_pixels; /* by x, then y, then pattern */

  /* Between begin and end. */
  cairo_t *cr;
  guint32 *pixels; /* NULL unless the surface is an image */
  gsize stride;    /* in pixels */
  StsBox clip;
  int top; /* of the origin */
};

StsCanvas *sts_canvas_new(const char *font_family) {
  StsCanvas *self = g_new0(StsCanvas, 1);
  cairo_font_options_t *options = cairo_font_options_create();

  self->pango = pango_font_map_create_context(pango_cairo_font_map_get_default());
  self->font_family = g_strdup(font_family);
  self->stretch = 1;
  pthread_mutex_init(&self->text_lock, NULL);
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
  pango_cairo_context_set_font_options(self->pango, options);
  cairo_font_options_destroy(options);
  for (gsize i = 0; i < G_N_ELEMENTS(self->layouts); i++)
    self->layouts[i] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);
  return self;
}

void sts_canvas_free(StsCanvas *self) {
  g_free(self->tile_pixels);
  for (gsize i = 0; i < G_N_ELEMENTS(self->layouts); i++)
    g_hash_table_unref(self->layouts[i]);
  g_object_unref(self->pango);
  g_free(self->font_family);
  pthread_mutex_destroy(&self->text_lock);
  g_free(self);
}

static void make_tiles(StsCanvas *self) {
  gsize size = (gsize)STS_TILE_SIZE * self->scale;

  self->tile_pixels = g_renew(guint32, self->tile_pixels, size * size * STS_N_PATTERNS);
  for (guint i = 0; i < STS_N_PATTERNS; i++) {
    cairo_surface_t *tile = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)size, (int)size);
    cairo_t *cr = cairo_create(tile);

    cairo_scale(cr, self->scale, self->scale);
    sts_palette_paint_pattern(self->palette, i, cr, 0, 0, STS_TILE_SIZE, STS_TILE_SIZE);
    cairo_destroy(cr);
    cairo_surface_flush(tile);
    const guint32 *pixels = (const guint32 *)cairo_image_surface_get_data(tile);
    for (gsize at = 0; at < size * size; at++)
      self->tile_pixels[(at % size * size + at / size) * STS_N_PATTERNS + i] =
          i == STS_CATEGORY_EXECUTION ? OPAQUE | self->palette->categories[i] : pixels[at];
    cairo_surface_destroy(tile);
  }
}

void sts_canvas_set_stretch(StsCanvas *self, double stretch) {
  self->stretch = stretch;
}

void sts_canvas_begin(StsCanvas *self, cairo_surface_t *surface, const StsPalette *palette, int scale) {
  for (gsize i = 0; i < G_N_ELEMENTS(self->layouts); i++)
    if (scale != self->scale || g_hash_table_size(self->layouts[i]) > MAX_CACHED_LAYOUTS)
      g_hash_table_remove_all(self->layouts[i]);
  if (palette != self->palette || scale != self->scale) {
    self->palette = palette;
    self->scale = scale;
    make_tiles(self);
  }
  self->cr = cairo_create(surface);
  cairo_scale(self->cr, self->stretch, self->stretch);
  self->pixels = NULL;
  self->top = 0;
  if (cairo_surface_get_type(surface) == CAIRO_SURFACE_TYPE_IMAGE) {
    cairo_surface_flush(surface);
    self->pixels = (guint32 *)cairo_image_surface_get_data(surface);
    self->stride = cairo_image_surface_get_stride(surface) / sizeof *self->pixels;
  }
}

void sts_canvas_end(StsCanvas *self) {
  if (self->pixels)
    cairo_surface_mark_dirty(cairo_get_target(self->cr));
  g_clear_pointer(&self->cr, cairo_destroy);
}

void sts_canvas_move_down(StsCanvas *self, int distance) {
  self->top += distance;
  cairo_translate(self->cr, 0, distance);
  if (self->pixels)
    self->pixels += distance * self->stride;
}

const StsPalette *sts_canvas_get_palette(const StsCanvas *self) {
  return self->palette;
}

int sts_canvas_get_scale(const StsCanvas *self) {
  return self->scale;
}

gboolean sts_canvas_is_image(const StsCanvas *self) {
  return self->pixels != NULL;
}

cairo_t *sts_canvas_get_cairo(StsCanvas *self) {
  if (self->pixels)
    cairo_surface_mark_dirty(cairo_get_target(self->cr));
  return self->cr;
}

static void trace_box(cairo_t *cr, StsBox box) {
  cairo_rectangle(cr, box.left, box.top, box.right - box.left, box.bottom - box.top);
}

/* Edges stay on whole pixels, so that boxes are sharp and their neighbours still touch them. */
static inline StsBox stretch_box(const StsCanvas *self, StsBox box) {
  return (StsBox){(int)(box.left * self->stretch), (int)(box.top * self->stretch),
                  (int)(box.right * self->stretch), (int)(box.bottom * self->stretch)};
}

void sts_canvas_set_clip(StsCanvas *self, StsBox clip) {
  self->clip = clip;
  clip = stretch_box(self, clip);
  cairo_reset_clip(self->cr);
  cairo_save(self->cr);
  cairo_identity_matrix(self->cr);
  cairo_translate(self->cr, 0, self->top);
  trace_box(self->cr, (StsBox){clip.left, clip.top, MAX(clip.right, clip.left), MAX(clip.bottom, clip.top)});
  cairo_restore(self->cr);
  cairo_clip(self->cr);
}

/* Gives the pixels of the box that are within the clip. Returns whether there are any. */
static inline gboolean clip_box(const StsCanvas *self, StsBox *box) {
  *box = (StsBox){MAX(box->left, self->clip.left), MAX(box->top, self->clip.top),
                  MIN(box->right, self->clip.right), MIN(box->bottom, self->clip.bottom)};
  if (G_UNLIKELY(self->stretch != 1) && box->left < box->right && box->top < box->bottom)
    *box = stretch_box(self, *box);
  return box->left < box->right && box->top < box->bottom;
}

/* Copies the row @period above into each row after the first @period. */
static inline void repeat_rows(StsCanvas *self, StsBox box, int period) {
  for (int y = box.top + period; y < box.bottom; y++) {
    guint32 *row = self->pixels + y * self->stride + box.left;
    memcpy(row, row - period * self->stride, (box.right - box.left) * sizeof *row);
  }
}

void sts_canvas_fill(StsCanvas *self, StsBox box, StsColor color) {
  enum { WORTH_COPYING = 16 };

  if (!clip_box(self, &box))
    return;
  if (!self->pixels) {
    sts_color_use(color, self->cr);
    trace_box(self->cr, box);
    cairo_fill(self->cr);
    return;
  }
  if (box.right == box.left + 1) {
    guint32 *pixel = self->pixels + box.top * self->stride + box.left;
    for (gsize n_left = box.bottom - box.top, stride = self->stride; n_left > 0; n_left--, pixel += stride)
      *pixel = OPAQUE | color;
    return;
  }
  int n_written = box.right - box.left < WORTH_COPYING ? box.bottom - box.top : 1;
  for (int y = box.top; y < box.top + n_written; y++)
    for (int x = box.left; x < box.right; x++)
      self->pixels[y * self->stride + x] = OPAQUE | color;
  repeat_rows(self, box, n_written);
}

void sts_canvas_fill_pattern(StsCanvas *self, StsBox box, guint pattern) {
  enum { WORTH_COPYING = 8 };

  if (pattern == STS_CATEGORY_EXECUTION) {
    sts_canvas_fill(self, box, self->palette->categories[pattern]);
    return;
  }
  if (!clip_box(self, &box))
    return;
  if (!self->pixels) {
    /* A hatch cannot be made out in a sliver, and would only swell the file. */
    if (box.right - box.left >= STS_TILE_SIZE / 2)
      sts_palette_paint_pattern(self->palette, pattern, self->cr, box.left, box.top, box.right - box.left,
                                box.bottom - box.top);
    else if (pattern < STS_N_CATEGORIES)
      sts_canvas_fill(self, box,
                      sts_color_mix(self->palette->background, self->palette->categories[pattern], 90));
    return;
  }
  int size = STS_TILE_SIZE * self->scale, first_column = box.left % size, tile_y = box.top % size;
  int n_written = MIN(box.bottom - box.top, box.right - box.left < WORTH_COPYING ? G_MAXINT : size);
  const guint32 *tile = self->tile_pixels + pattern;

  for (int y = box.top; y < box.top + n_written; y++, tile_y = tile_y + 1 < size ? tile_y + 1 : 0)
    for (int x = box.left, tile_x = first_column; x < box.right;
         x++, tile_x = tile_x + 1 < size ? tile_x + 1 : 0)
      self->pixels[y * self->stride + x] = tile[(gsize)(tile_x * size + tile_y) * STS_N_PATTERNS];
  repeat_rows(self, box, n_written);
}

void sts_canvas_stack_bands(StsCanvas *self, int x, int bottom, const StsBand *bands, int n_bands) {
  enum { USUAL_HEIGHT = 32, MAX_HEIGHT = 128 };
  StsBox box = {x, n_bands > 0 ? bands[n_bands - 1].top : bottom, x + 1, bottom};

  if (!self->pixels || self->stretch != 1 || bottom - box.top >= MAX_HEIGHT) {
    for (int i = 0; i < n_bands; bottom = bands[i++].top)
      sts_canvas_fill_pattern(self, (StsBox){x, bands[i].top, x + 1, bottom}, bands[i].pattern);
    return;
  }
  /* A loop for each band would end at a place that the processor cannot foresee, so each pixel is told its
   * pattern first, in writes of one length that overlap. */
  guint8 patterns[2 * MAX_HEIGHT];
  int top = box.top;
  for (int i = n_bands - 1; i >= 0; i--)
    for (int at = 0; at < bottom - top; at += USUAL_HEIGHT)
      memset(patterns + CLAMP(bands[i].top - top, 0, MAX_HEIGHT) + at, (int)bands[i].pattern, USUAL_HEIGHT);
  if (!clip_box(self, &box))
    return;

  int size = STS_TILE_SIZE * self->scale, tile_y = box.top % size;
  const guint32 *tiles = self->tile_pixels + (gsize)(x % size) * size * STS_N_PATTERNS;
  guint32 *pixel = self->pixels + box.top * self->stride + x;
  gsize stride = self->stride;
  for (int y = box.top; y < box.bottom; y++, pixel += stride, tile_y = tile_y + 1 < size ? tile_y + 1 : 0)
    *pixel = tiles[tile_y * STS_N_PATTERNS + patterns[y - top]];
}

void sts_canvas_veil(StsCanvas *self, StsBox box, StsColor color, guint amount) {
  if (!clip_box(self, &box))
    return;
  if (!self->pixels) {
    cairo_set_source_rgba(self->cr, (color >> 16) / 255.0, (color >> 8 & 0xff) / 255.0,
                          (color & 0xff) / 255.0, amount / 256.0);
    trace_box(self->cr, box);
    cairo_fill(self->cr);
    return;
  }
  for (int y = box.top; y < box.bottom; y++) {
    guint32 *row = self->pixels + y * self->stride;
    for (int x = box.left; x < box.right; x++)
      row[x] = OPAQUE | sts_color_mix(row[x], color, amount);
  }
}

void sts_canvas_outline(StsCanvas *self, StsBox box, StsColor color, int thickness) {
  sts_canvas_fill(self, (StsBox){box.left, box.top, box.right, box.top + thickness}, color);
  sts_canvas_fill(self, (StsBox){box.left, box.bottom - thickness, box.right, box.bottom}, color);
  sts_canvas_fill(self, (StsBox){box.left, box.top, box.left + thickness, box.bottom}, color);
  sts_canvas_fill(self, (StsBox){box.right - thickness, box.top, box.right, box.bottom}, color);
}

static PangoLayout *get_layout(StsCanvas *self, const char *text, StsLabelStyle style) {
  GHashTable *layouts = self->layouts[style & FONT_STYLES];
  PangoLayout *layout = g_hash_table_lookup(layouts, text);

  if (layout)
    return layout;
  PangoFontDescription *font = pango_font_description_new();
  glong n_characters = MIN(g_utf8_strlen(text, -1), MAX_LABEL_CHARACTERS);

  pango_font_description_set_family(font, self->font_family);
  pango_font_description_set_absolute_size(font,
                                           (style & STS_LABEL_SMALL ? 11.5 : 13) * self->scale * PANGO_SCALE);
  pango_font_description_set_weight(font, style & STS_LABEL_BOLD ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
  layout = pango_layout_new(self->pango);
  pango_layout_set_font_description(layout, font);
  pango_layout_set_auto_dir(layout, FALSE);
  pango_layout_set_text(layout, text, (int)(g_utf8_offset_to_pointer(text, n_characters) - text));
  pango_font_description_free(font);
  g_hash_table_insert(layouts, g_strdup(text), layout);
  return layout;
}

static int measure(StsCanvas *self, const char *text, StsLabelStyle style) {
  int width;

  pango_layout_get_pixel_size(get_layout(self, text, style), &width, NULL);
  return width;
}

/* Pango's own ellipsis would lay the text out again for each width. NULL if too little fits. */
static PangoLayout *shorten(StsCanvas *self, const char *text, StsLabelStyle style, int room) {
  enum { MIN_BYTES = 2 };
  int length, trailing;

  room -= measure(self, "…", style);
  pango_layout_xy_to_index(get_layout(self, text, style), room * PANGO_SCALE, 0, &length, &trailing);
  if (room <= 0 || length < MIN_BYTES)
    return NULL;
  g_autofree char *shortened = g_strdup_printf("%.*s…", length, text);
  return get_layout(self, shortened, style);
}

static int show_label(StsCanvas *self, StsBox box, const char *text, StsColor color, StsLabelStyle style) {
  PangoLayout *layout = get_layout(self, text, style);
  int width, height;

  pango_layout_get_pixel_size(layout, &width, &height);
  if (width > box.right - box.left) {
    layout = style & STS_LABEL_WHOLE ? NULL : shorten(self, text, style, box.right - box.left);
    if (!layout)
      return 0;
    pango_layout_get_pixel_size(layout, &width, &height);
  }
  cairo_t *cr = sts_canvas_get_cairo(self);
  int top = (box.top + box.bottom - height) / 2;
  sts_color_use(color, cr);
  cairo_move_to(cr, style & STS_LABEL_RIGHT ? box.right - width : box.left, top);
  pango_cairo_show_layout(cr, layout);
  cairo_new_path(cr);
  return width;
}

int sts_canvas_measure(StsCanvas *self, const char *text, StsLabelStyle style) {
  pthread_mutex_lock(&self->text_lock);
  int width = measure(self, text, style);
  pthread_mutex_unlock(&self->text_lock);
  return width;
}

int sts_canvas_label(StsCanvas *self, StsBox box, const char *text, StsColor color, StsLabelStyle style) {
  if (box.bottom <= self->clip.top || box.top >= self->clip.bottom || box.right <= box.left || !*text)
    return 0;
  pthread_mutex_lock(&self->text_lock);
  int width = show_label(self, box, text, color, style);
  pthread_mutex_unlock(&self->text_lock);
  return width;
}
