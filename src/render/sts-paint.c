#include "sts-paint.h"

#include <glib/gi18n.h>

#include "sts-brush.h"
#include "sts-paint-bookmarks.h"
#include "sts-workers.h"

static void paint_fold_mark(const StsBrush *brush, StsBox box, gboolean folded) {
  cairo_t *cr = sts_canvas_get_cairo(brush->canvas);

  cairo_save(cr);
  cairo_translate(cr, 13 * brush->scale, (box.top + box.bottom) / 2.0);
  cairo_scale(cr, brush->scale, brush->scale);
  cairo_rotate(cr, folded ? -G_PI / 2 : 0);
  cairo_move_to(cr, -3.5, -1.75);
  cairo_line_to(cr, 0, 1.75);
  cairo_line_to(cr, 3.5, -1.75);
  cairo_set_line_width(cr, 1.5);
  cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
  sts_color_use(brush->palette->text, cr);
  cairo_stroke(cr);
  cairo_restore(cr);
}

static void paint_heading(const StsBrush *brush, const StsLane *lane, StsBox box) {
  const StsPalette *palette = brush->palette;
  g_autofree char *label = sts_lanes_label(brush->scene->lanes, lane->id);
  gboolean is_group = lane->id.kind == STS_LANE_GROUP;

  sts_canvas_fill(brush->canvas, box,
                  sts_color_mix(palette->background, palette->group_background, is_group ? 256 : 128));
  if (sts_lane_id_equal(lane->id, brush->scene->focused))
    sts_canvas_veil(brush->canvas, box, palette->accent, 36);
  if (is_group)
    paint_fold_mark(brush, box, (brush->scene->lanes->folded & 1U << lane->group) != 0);
  box.left += 24 * brush->scale;
  sts_canvas_label(brush->canvas, box, label, is_group ? palette->text : palette->dim_text,
                   STS_LABEL_BOLD | (is_group ? 0 : STS_LABEL_SMALL));
}

/* Providers' names begin alike, as "Microsoft-Windows-" does, and a series comes last. So the first parts of
 * a long one give way. */
static void fit_marker_label(const StsBrush *brush, char **label, int room) {
  enum { MAX_DROPPED_PARTS = 8 };

  for (guint i = 0;
       i < MAX_DROPPED_PARTS && sts_canvas_measure(brush->canvas, *label, STS_LABEL_SMALL) > room; i++) {
    const char *series = strstr(*label, " · "), *rest = strpbrk(*label, "-.");

    if (series && (!rest || rest > series))
      rest = series + strlen(" ·");
    else if (!rest || !g_ascii_isupper(rest[1]))
      return;
    char *shorter = g_strconcat("…", rest + 1, NULL);
    g_free(*label);
    *label = shorter;
  }
}

static void paint_lane_header(const StsBrush *brush, const StsLane *lane, StsBox box) {
  const StsScene *scene = brush->scene;
  const StsPalette *palette = brush->palette;
  StsThreadId thread = sts_lane_get_thread(brush->capture, lane->id);
  gboolean is_under_thread = sts_is_thread(thread) && lane->id.kind != STS_LANE_THREAD;
  g_autofree char *label = sts_lanes_label(scene->lanes, lane->id);
  int scale = brush->scale;
  StsBox text = {(is_under_thread ? 34 : 24) * scale, box.top, box.right - 9 * scale,
                 MIN(box.bottom, box.top + (is_under_thread ? 23 : 30) * scale)};

  if (sts_lane_id_equal(lane->id, scene->focused))
    sts_canvas_veil(brush->canvas, box, palette->accent, 36);
  if (lane->id.kind == STS_LANE_THREAD && sts_capture_has_scheduling(brush->capture)) {
    int middle = (box.top + box.bottom) / 2;
    sts_canvas_fill(brush->canvas, (StsBox){11 * scale, middle - 6 * scale, 15 * scale, middle + 6 * scale},
                    sts_brush_thread_color(brush, thread));
  }
  if (sts_is_thread(thread) && sts_capture_thread(brush->capture, thread)->tid >= 0) {
    g_autofree char *tid = g_strdup_printf("%d", sts_capture_thread(brush->capture, thread)->tid);
    text.right -=
        sts_canvas_label(brush->canvas, text, tid, palette->dim_text, STS_LABEL_SMALL | STS_LABEL_RIGHT) +
        6 * scale;
  }
  if (is_under_thread)
    fit_marker_label(brush, &label, text.right - text.left);
  sts_canvas_label(brush->canvas, text, label, is_under_thread ? palette->dim_text : palette->text,
                   is_under_thread ? STS_LABEL_SMALL : STS_LABEL_PLAIN);
}

/* What lies beside a lane's header. Each has pixels of its own, so several can be painted at once. */
typedef struct {
  StsJob job;
  const StsBrush *brush;
  const StsLane *lane;
  StsBox box;
} Content;

static void paint_content(StsJob *job) {
  const Content *self = (Content *)job;
  const StsLane *lane = self->lane;
  StsBrush brush = *self->brush;
  g_autofree guint32 *switches = brush.switches = g_new0(guint32, brush.right + 1);
  g_autofree guint32 *snaps = brush.snaps = g_new0(guint32, brush.right + 1 + STS_LOOK_AHEAD);

  if (lane->id.kind == STS_LANE_THREAD)
    sts_paint_thread(&brush, lane, self->box);
  else if (lane->id.kind == STS_LANE_CORE)
    sts_paint_core(&brush, lane, self->box);
  else if (lane->n_rows > 0)
    sts_paint_items(&brush, lane, self->box);
  else
    sts_paint_counter(&brush, lane, self->box);
}

/* Most of the time for a large capture goes in waiting for memory, which several cores do side by side. */
static void paint_contents(const StsBrush *brush, Content *contents, guint n_contents) {
  enum { EVENTS_WORTH_THREADS = 1000000 };

  if (brush->capture->counts.events < EVENTS_WORTH_THREADS || !sts_canvas_is_image(brush->canvas)) {
    for (guint i = 0; i < n_contents; i++)
      paint_content(&contents[i].job);
    return;
  }
  g_autoptr(StsWorkers) workers = sts_workers_new();
  for (guint i = 0; i < n_contents; i++)
    sts_workers_submit(workers, &contents[i].job);
  for (guint i = 0; i < n_contents; i++)
    sts_workers_wait(workers, &contents[i].job);
}

/* Paints the lanes that lie in @area, whose top is at @first_y among them. */
static void paint_lanes(const StsBrush *brush, StsBox area, int first_y) {
  const StsLanes *lanes = brush->scene->lanes;
  StsBox plot = {brush->left, area.top, area.right, area.bottom};
  g_autoptr(GArray) contents = g_array_new(FALSE, FALSE, sizeof(Content));
  int scale = brush->scale;

  sts_canvas_set_clip(brush->canvas, plot);
  sts_paint_grid(brush, plot);
  sts_canvas_set_clip(brush->canvas, area);
  for (guint i = sts_lanes_search(lanes, first_y); i < lanes->lanes->len; i++) {
    const StsLane *lane = sts_lanes_get(lanes, i);
    int top = area.top + (lane->top - first_y) * scale, bottom = top + lane->height * scale;

    if (top >= area.bottom)
      break;
    if (sts_lane_is_heading(lane->id)) {
      paint_heading(brush, lane, (StsBox){0, top, area.right, bottom});
      continue;
    }
    if (lane->id.kind == STS_LANE_THREAD || !sts_is_thread(sts_lane_get_thread(brush->capture, lane->id)))
      sts_canvas_fill(brush->canvas, (StsBox){0, top, area.right, top + scale}, brush->palette->grid);
    paint_lane_header(brush, lane, (StsBox){0, top, brush->left, bottom});
    sts_canvas_fill(brush->canvas, (StsBox){brush->left - scale, top, brush->left, bottom},
                    brush->palette->border);
    g_array_append_vals(
        contents, &(Content){{paint_content}, brush, lane, {brush->left, top, brush->right, bottom}}, 1);
  }
  sts_canvas_set_clip(brush->canvas, plot);
  paint_contents(brush, (Content *)contents->data, contents->len);
}

void sts_paint(const StsScene *scene, StsCanvas *canvas) {
  g_return_if_fail(sts_range_length(scene->view) > 0 && scene->width > STS_HEADER_WIDTH &&
                   scene->height > STS_LANES_TOP);

  const StsPalette *palette = sts_canvas_get_palette(canvas);
  int scale = sts_canvas_get_scale(canvas), left = STS_HEADER_WIDTH * scale, right = scene->width * scale,
      bottom = scene->height * scale;
  int fixed = sts_scene_fixed_height(scene), fixed_bottom = (STS_LANES_TOP + fixed) * scale;
  g_autofree StsTime *times = g_new0(StsTime, right + 1);
  double length = (double)sts_range_length(scene->view);
  StsBrush brush = {scene,
                    scene->lanes->capture,
                    palette,
                    canvas,
                    scale,
                    left,
                    right,
                    (right - left) / length,
                    sts_range_length(scene->view) / (right - left) - 1,
                    times};

  for (int x = left; x <= right; x++)
    times[x] = scene->view.start + (StsTime)(length * (x - left) / (right - left));

  sts_canvas_set_clip(canvas, (StsBox){0, 0, right, bottom});
  sts_canvas_fill(canvas, (StsBox){0, 0, right, bottom}, palette->background);
  sts_canvas_fill(canvas, (StsBox){left - scale, 0, left, bottom}, palette->border);
  sts_paint_overview(&brush);
  sts_paint_ruler(&brush);
  paint_lanes(&brush, (StsBox){0, STS_LANES_TOP * scale, right, fixed_bottom}, 0);
  paint_lanes(&brush, (StsBox){0, fixed_bottom, right, bottom}, fixed + scene->scroll);
  if (fixed > 0) {
    sts_canvas_set_clip(canvas, (StsBox){0, 0, right, bottom});
    sts_canvas_fill(canvas, (StsBox){0, fixed_bottom - scale, right, fixed_bottom}, palette->dim_text);
  }
  sts_paint_overlay(&brush);
  sts_paint_bookmarks(&brush);
}
