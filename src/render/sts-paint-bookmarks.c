#include "sts-paint-bookmarks.h"

#include "sts-bookmark-labels.h"
#include "sts-pick.h"

/* The same in every palette, as a sticky note is. */
enum { FLAG_COLOR = 0xf6d32d, INK_COLOR = 0x241f31 };

enum { LEAST_FLAG = 7, WIDEST_FLAG = 190, PADDING = 5, CHARACTER_WIDTH = 7, BAR_HEIGHT = 3 };

static gboolean is_in_view(const StsScene *scene, const StsBookmark *bookmark) {
  return bookmark->range.start <= scene->view.end && bookmark->range.end >= scene->view.start;
}

/* That of one which starts before the view stands at its edge. */
static double find_pole(const StsScene *scene, const StsBookmark *bookmark) {
  return sts_scene_time_to_x(scene, MAX(bookmark->range.start, scene->view.start));
}

/* In logical pixels. It is found without the font, so that picking agrees with painting. */
static StsBox place_flag(const StsScene *scene, guint index, const char *label) {
  int left =
      MIN((int)find_pole(scene, sts_bookmarks_get(scene->bookmarks, index)), scene->width - LEAST_FLAG);
  int right = left + (int)MIN(g_utf8_strlen(label, -1) * CHARACTER_WIDTH + 2L * PADDING, WIDEST_FLAG);

  for (guint next = index + 1; next < scene->bookmarks->len; next++) {
    if (is_in_view(scene, sts_bookmarks_get(scene->bookmarks, next))) {
      right = MIN(right, (int)find_pole(scene, sts_bookmarks_get(scene->bookmarks, next)) - 2);
      break;
    }
  }
  return (StsBox){left, STS_OVERVIEW_HEIGHT + 1, CLAMP(right, left + LEAST_FLAG, scene->width),
                  STS_OVERVIEW_HEIGHT + STS_RULER_HEIGHT - BAR_HEIGHT};
}

const StsBookmark *sts_scene_pick_bookmark(const StsScene *self, double x, double y) {
  for (guint i = self->bookmarks ? self->bookmarks->len : 0; i-- > 0;) {
    const StsBookmark *bookmark = sts_bookmarks_get(self->bookmarks, i);
    if (!is_in_view(self, bookmark))
      continue;
    g_autofree char *label = sts_bookmark_label(bookmark, self->lanes->capture);
    StsBox flag = place_flag(self, i, label);
    if (x >= flag.left && x < flag.right && y >= flag.top && y < flag.bottom)
      return bookmark;
  }
  return NULL;
}

static void paint_flag(const StsBrush *brush, guint index) {
  const StsBookmark *bookmark = sts_bookmarks_get(brush->scene->bookmarks, index);
  g_autofree char *label = sts_bookmark_label(bookmark, brush->capture);
  StsBox flag = place_flag(brush->scene, index, label);
  int scale = brush->scale, foot = (STS_OVERVIEW_HEIGHT + STS_RULER_HEIGHT - 1) * scale;
  StsBox box = {flag.left * scale, flag.top * scale, flag.right * scale, flag.bottom * scale};

  box.right = MIN(box.right, box.left + sts_canvas_measure(brush->canvas, label, STS_LABEL_SMALL) +
                                 (2 * PADDING + 1) * scale);
  sts_canvas_fill(brush->canvas, sts_brush_box(brush, bookmark->range, foot - BAR_HEIGHT * scale, foot),
                  FLAG_COLOR);
  sts_canvas_fill(brush->canvas, box, FLAG_COLOR);
  sts_canvas_fill(brush->canvas, (StsBox){box.left, box.top, box.left + scale, foot}, brush->palette->text);
  if (flag.right - flag.left > 6 * PADDING || g_utf8_strlen(label, -1) < 3)
    sts_canvas_label(brush->canvas,
                     (StsBox){box.left + PADDING * scale, box.top, box.right - PADDING * scale, box.bottom},
                     label, INK_COLOR, STS_LABEL_SMALL);
}

/* A small triangle that hangs from a point. */
static void paint_mark(const StsBrush *brush, double x, double y) {
  cairo_t *cr = sts_canvas_get_cairo(brush->canvas);
  double scale = brush->scale;

  cairo_move_to(cr, x - 4.5 * scale, y);
  cairo_line_to(cr, x + 4.5 * scale, y);
  cairo_line_to(cr, x, y + 8 * scale);
  cairo_close_path(cr);
  sts_color_use(FLAG_COLOR, cr);
  cairo_fill_preserve(cr);
  sts_color_use(INK_COLOR, cr);
  cairo_set_line_width(cr, scale);
  cairo_stroke(cr);
}

static void mark_element(const StsBrush *brush, const StsBookmark *bookmark) {
  const StsScene *scene = brush->scene;
  const StsLane *lane = sts_lanes_find(scene->lanes, sts_lane_for_element(brush->capture, bookmark->element));
  int fixed = sts_scene_fixed_height(scene), top, bottom;

  if (!lane)
    return;
  sts_scene_locate(scene, lane, bookmark->element, &top, &bottom);
  if (top >= STS_LANES_TOP + (lane->top < fixed ? 0 : fixed) && top < scene->height)
    paint_mark(brush, find_pole(scene, bookmark) * brush->scale, (top - 3.5) * brush->scale);
}

void sts_paint_bookmarks(const StsBrush *brush) {
  const StsScene *scene = brush->scene;

  sts_canvas_set_clip(brush->canvas, (StsBox){brush->left, 0, brush->right, scene->height * brush->scale});
  for (guint i = 0; scene->bookmarks && i < scene->bookmarks->len; i++) {
    const StsBookmark *bookmark = sts_bookmarks_get(scene->bookmarks, i);

    paint_mark(brush, sts_scene_overview_time_to_x(scene, bookmark->range.start) * brush->scale,
               0.5 * brush->scale);
    if (!is_in_view(scene, bookmark))
      continue;
    paint_flag(brush, i);
    if (bookmark->element.kind != STS_ELEMENT_NONE)
      mark_element(brush, bookmark);
  }
}
