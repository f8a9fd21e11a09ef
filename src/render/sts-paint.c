#include "sts-paint.h"

#include "sts-brush.h"
#include "sts-legend.h"
#include "sts-paint-bookmarks.h"
#include "sts-strip.h"
#include "sts-workers.h"

/* What lies beside a lane's header. Each has pixels of its own, so several can be painted at once. */
typedef struct {
  StsJob job;
  const StsBrush *brush;
  const StsLane *lane;
  StsBox box;
} Content;

/* A band for each lane that a folded group stands for. */
static void paint_summed(const StsBrush *brush, const GArray *ids, StsBox box) {
  enum { MARGIN = 4, MAX_BAND = 8 };
  int room = (box.bottom - box.top) / brush->scale - 2 * MARGIN, n_bands = (int)ids->len;
  int pitch = CLAMP(room / MAX(n_bands, 1), 1, MAX_BAND) * brush->scale;
  int top = (box.top + box.bottom - n_bands * pitch + brush->scale) / 2;

  for (int i = 0; i < n_bands; i++, top += pitch) {
    StsLaneId id = g_array_index(ids, StsLaneId, i);
    StsBox band = {box.left, top, box.right, top + pitch - (pitch > 2 * brush->scale ? brush->scale : 0)};

    if (id.kind == STS_LANE_CORE)
      sts_paint_core_band(brush, id.index, band);
    else
      sts_paint_items_band(brush, id, band);
  }
}

static void paint_ground(const StsBrush *brush, StsBox box) {
  sts_canvas_fill(brush->canvas, box, brush->palette->background);
  sts_paint_grid(brush, box);
}

static void paint_top_line(const StsBrush *brush, const StsLane *lane, StsBox box) {
  box.bottom = box.top + brush->scale;
  if (!sts_lane_is_under_thread(brush->capture, lane->id))
    sts_canvas_fill(brush->canvas, box, brush->palette->grid);
}

static void paint_content(StsJob *job) {
  const Content *self = (Content *)job;
  const StsLane *lane = self->lane;
  StsBrush brush = *self->brush;
  g_autofree guint32 *switches = brush.switches = g_new0(guint32, brush.right + 1);
  g_autofree guint32 *snaps = brush.snaps = g_new0(guint32, brush.right + 1 + STS_LOOK_AHEAD);
  g_autofree guint32 *n_ended = brush.n_ended = g_new0(guint32, brush.right + 1 + STS_LOOK_AHEAD);

  /* This also brings the lane's pixels into the cache of the core that goes on to paint them. */
  if (!sts_lane_is_heading(lane->id)) {
    paint_ground(&brush, self->box);
    paint_top_line(&brush, lane, self->box);
  }
  if (lane->id.kind == STS_LANE_GROUP)
    paint_summed(&brush, sts_lanes_list_summed(brush.scene->lanes, lane), self->box);
  else if (lane->id.kind == STS_LANE_FLAMES)
    sts_paint_flame_chart(&brush, lane, self->box);
  else if (lane->id.kind == STS_LANE_RESOURCE)
    sts_paint_resource(&brush, lane, self->box);
  else if (lane->id.kind == STS_LANE_THREAD)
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
  StsBox plot = {brush->left, area.top, area.right, area.bottom}, rest = plot;
  g_autoptr(GArray) contents = g_array_new(FALSE, FALSE, sizeof(Content));
  int scale = brush->scale;

  sts_canvas_set_clip(brush->canvas, area);
  for (guint i = sts_lanes_search(lanes, first_y); i < lanes->lanes->len; i++) {
    const StsLane *lane = sts_lanes_get(lanes, i);
    int top = area.top + (lane->top - first_y) * scale, bottom = top + lane->height * scale;

    if (top >= area.bottom)
      break;
    rest.top = MAX(bottom, area.top);
    if (sts_lane_is_heading(lane->id)) {
      sts_paint_heading(brush, lane, (StsBox){0, top, area.right, bottom});
    } else {
      paint_top_line(brush, lane, (StsBox){0, top, brush->left, bottom});
      sts_paint_lane_header(brush, lane, (StsBox){0, top, brush->left, bottom});
      sts_canvas_fill(brush->canvas, (StsBox){brush->left - scale, top, brush->left, bottom},
                      brush->palette->border);
    }
    if (!sts_lane_is_heading(lane->id) || sts_lanes_list_summed(lanes, lane))
      g_array_append_vals(
          contents, &(Content){{paint_content}, brush, lane, {brush->left, top, brush->right, bottom}}, 1);
  }
  sts_canvas_set_clip(brush->canvas, plot);
  paint_ground(brush, rest);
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
  sts_canvas_fill(canvas, (StsBox){0, 0, left, bottom}, palette->background);
  sts_canvas_fill(canvas, (StsBox){left, 0, right, STS_LANES_TOP * scale}, palette->background);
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
  sts_paint_dock(&brush);
}

static int measure_strip(const StsScene *scene) {
  return sts_strip_can_show(scene->series) ? STS_STRIP_HEIGHT : 0;
}

int sts_paint_measure_margins(const StsScene *scene) {
  return measure_strip(scene) + sts_legend_measure(scene);
}

void sts_paint_picture(const StsScene *scene, StsCanvas *canvas) {
  StsScene middle = *scene;
  int scale = sts_canvas_get_scale(canvas), margins = sts_paint_measure_margins(scene);

  middle.is_picture = TRUE;
  if (scene->height - margins <= STS_LANES_TOP) {
    sts_paint(&middle, canvas);
    return;
  }
  middle.height -= margins;
  if (sts_strip_can_show(scene->series))
    sts_strip_paint(&(StsStrip){scene->series, scene->width, scene->view,
                                sts_series_find(scene->series, scene->selected)},
                    canvas);
  sts_canvas_move_down(canvas, measure_strip(scene) * scale);
  sts_paint(&middle, canvas);
  sts_canvas_move_down(canvas, middle.height * scale);
  sts_legend_paint(scene, canvas);
}
