/* What is painted over the lanes: the chosen range, the path, the selected element, and arrows. */
#include <glib/gi18n.h>

#include "sts-brush.h"
#include "sts-labels.h"
#include "sts-pick.h"

/* A label on a solid patch, starting at @x, or as near as the plot allows. */
static void paint_tag(const StsBrush *brush, int x, int middle, const char *text, StsColor ground,
                      StsColor color) {
  int padding = 5 * brush->scale,
      width = sts_canvas_measure(brush->canvas, text, STS_LABEL_SMALL) + 2 * padding;
  int left = MAX(MIN(x, brush->right - width), brush->left);
  StsBox box = {left, middle - 9 * brush->scale, left + width, middle + 9 * brush->scale};

  sts_canvas_fill(brush->canvas, box, ground);
  box.left += padding;
  sts_canvas_label(brush->canvas, box, text, color, STS_LABEL_SMALL);
}

static void paint_range(const StsBrush *brush) {
  const StsScene *scene = brush->scene;
  const StsPalette *palette = brush->palette;
  int scale = brush->scale, bottom = scene->height * scale;
  StsRange range = sts_range_intersect(scene->range, brush->capture->range);
  StsBox box = sts_brush_box(brush, range, STS_OVERVIEW_HEIGHT * scale, bottom);
  g_autofree char *length = sts_format_duration(sts_range_length(range));

  sts_canvas_veil(brush->canvas, (StsBox){brush->left, STS_LANES_TOP * scale, box.left, bottom},
                  palette->background, 150);
  sts_canvas_veil(brush->canvas, (StsBox){box.right, STS_LANES_TOP * scale, brush->right, bottom},
                  palette->background, 150);
  sts_canvas_veil(brush->canvas, (StsBox){box.left, box.top, box.right, STS_LANES_TOP * scale},
                  palette->accent, 48);
  sts_canvas_fill(brush->canvas, (StsBox){box.left, box.top, box.left + scale, bottom}, palette->accent);
  sts_canvas_fill(brush->canvas, (StsBox){box.right - scale, box.top, box.right, bottom}, palette->accent);
  /* With neither edge in sight, its length would only hide the ruler. */
  if (box.right > brush->left && box.left < brush->right &&
      (box.left >= brush->left || box.right <= brush->right))
    paint_tag(brush,
              (MAX(box.left, brush->left) + MIN(box.right, brush->right) -
               sts_canvas_measure(brush->canvas, length, STS_LABEL_SMALL)) /
                      2 -
                  5 * scale,
              (STS_OVERVIEW_HEIGHT + STS_RULER_HEIGHT / 2) * scale, length, palette->accent,
              palette->background);
}

static void clip_to_lane(const StsBrush *brush, const StsLane *lane) {
  int fixed = sts_scene_fixed_height(brush->scene), top = STS_LANES_TOP + (lane->top < fixed ? 0 : fixed);

  sts_canvas_set_clip(brush->canvas, (StsBox){brush->left, top * brush->scale, brush->right,
                                              brush->scene->height * brush->scale});
}

static void outline(const StsBrush *brush, const StsLane *lane, StsRange range, int top, int bottom) {
  int scale = brush->scale;
  StsBox box = sts_brush_box(brush, range, top * scale, bottom * scale);

  clip_to_lane(brush, lane);
  sts_canvas_outline(
      brush->canvas,
      (StsBox){box.left - 2 * scale, box.top - 2 * scale, box.right + 2 * scale, box.bottom + 2 * scale},
      brush->palette->accent, 2 * scale);
}

static void outline_in_lane(const StsBrush *brush, StsLaneId id, StsElement element) {
  const StsLane *lane = sts_lanes_find(brush->scene->lanes, id);
  int top, bottom;

  if (!lane)
    return;
  sts_scene_locate(brush->scene, lane, element, &top, &bottom);
  outline(brush, lane, sts_element_range(brush->capture, element), top, bottom);
}

static void outline_selected_cell(const StsBrush *brush) {
  StsLaneCell cell = sts_scene_find_selected_cell(brush->scene);

  if (cell.element.kind == STS_ELEMENT_NONE)
    return;
  const StsLane *lane = sts_lanes_find(brush->scene->lanes, brush->scene->focused);
  int top = sts_scene_lane_top(brush->scene, lane) + sts_lane_row_top(lane, cell.row);
  outline(brush, lane, cell.range, top, top + lane->row_height - 1);
}

/* Runs and switches show on both a core's lane and their threads'. */
static void outline_selected(const StsBrush *brush, StsElement element) {
  outline_in_lane(brush, sts_lane_for_element(brush->capture, element), element);
  if (element.kind == STS_ELEMENT_RUN) {
    guint32 core = sts_capture_thread(brush->capture, element.owner)->runs.core[element.row];
    outline_in_lane(brush, (StsLaneId){STS_LANE_CORE, core}, element);
  } else if (element.kind == STS_ELEMENT_SWITCH) {
    const StsCpuSlices *slices = &sts_capture_core(brush->capture, element.owner)->slices;
    outline_in_lane(brush, (StsLaneId){STS_LANE_THREAD, sts_cpu_slices_from(slices, element.row)}, element);
    outline_in_lane(brush, (StsLaneId){STS_LANE_THREAD, sts_cpu_slices_to(slices, element.row)}, element);
  }
}

typedef struct {
  double x, y, half_height;
  gboolean in_sight; /* if not, it is at the edge of the plot, or on a folded group */
} End;

static End find_end(const StsBrush *brush, StsElement element, StsTime time) {
  const StsScene *scene = brush->scene;
  StsLaneId id = sts_lane_for_element(brush->capture, element);
  const StsLane *lane = sts_lanes_find_nearest(scene->lanes, id);
  int top = 0, bottom = 0, fixed = sts_scene_fixed_height(scene);

  if (lane)
    sts_scene_locate(scene, lane, element, &top, &bottom);
  double x = sts_brush_x(brush, time), y = (top + bottom) / 2.0;
  double highest = STS_LANES_TOP + (lane && lane->top >= fixed ? fixed : 0) + 10,
         lowest = MAX(sts_scene_lanes_bottom(scene) - 10, highest);
  End end = {CLAMP(x, brush->left + brush->scale, brush->right - brush->scale),
             CLAMP(y, highest, lowest) * brush->scale};

  end.in_sight = lane && sts_lane_id_equal(lane->id, id) && y >= highest && y <= lowest && x >= brush->left &&
                 x <= brush->right;
  end.half_height = end.in_sight ? (bottom - top) / 2.0 * brush->scale : 0;
  return end;
}

/* From a dot in the middle of one end to the near edge of the other. */
static void paint_arrow(const StsBrush *brush, End from, End to) {
  cairo_t *cr = sts_canvas_get_cairo(brush->canvas);
  double scale = brush->scale, down = to.y >= from.y ? 1 : -1, tip = to.y - down * to.half_height;
  double base = tip - down * 7 * scale, bend = MAX(fabs(base - from.y) / 2, 8 * scale);

  /* A halo first, so that it shows on any colour. */
  for (int halo = TRUE; halo >= FALSE; halo--) {
    sts_color_use(halo ? brush->palette->background : brush->palette->arrow, cr);
    cairo_set_line_width(cr, (halo ? 3.5 : 1.5) * scale);
    cairo_move_to(cr, from.x, from.y);
    cairo_curve_to(cr, from.x + 6 * scale, from.y + down * bend / 2, to.x, base - down * bend, to.x, base);
    cairo_stroke(cr);
    cairo_set_line_width(cr, (halo ? 2.5 : 0.5) * scale);
    cairo_arc(cr, from.x, from.y, 3 * scale, 0, 2 * G_PI);
    cairo_move_to(cr, to.x, tip);
    cairo_line_to(cr, to.x - 4 * scale, base - down * scale);
    cairo_line_to(cr, to.x + 4 * scale, base - down * scale);
    cairo_close_path(cr);
    cairo_fill_preserve(cr);
    cairo_stroke(cr);
  }
}

static void name_end(const StsBrush *brush, End end, StsThreadId thread, gboolean is_inferred) {
  g_autofree char *name = sts_label_guess(sts_label_thread(brush->capture, thread), is_inferred);
  int gap = 8 * brush->scale,
      width = sts_canvas_measure(brush->canvas, name, STS_LABEL_SMALL) + 10 * brush->scale;
  int x = (int)end.x - gap - width >= brush->left ? (int)end.x - gap - width : (int)end.x + gap;

  paint_tag(brush, x, (int)end.y, name, brush->palette->arrow, brush->palette->background);
}

static void paint_readied_by(const StsBrush *brush, StsElement stall) {
  const StsThread *thread = sts_capture_thread(brush->capture, stall.owner);
  StsThreadId readier = thread->runs.readier[stall.row];
  StsTime readied = thread->runs.readied[stall.row], switched_in = sts_thread_stall(thread, stall.row).end;

  if (readier == STS_NO_THREAD || switched_in < brush->scene->view.start || readied > brush->scene->view.end)
    return;
  End to = find_end(brush, stall, switched_in);
  End from = find_end(brush, sts_is_thread(readier) ? sts_element_for_thread(readier) : stall, readied);

  /* An interrupt has no lane: it comes from just above. So does a readier that shares the other end's place.
   */
  if (from.y == to.y) {
    from.y += (from.y > (STS_LANES_TOP + 44) * brush->scale ? -32 : 32) * brush->scale;
    from.in_sight = FALSE;
  }
  paint_arrow(brush, from, to);
  gboolean is_inferred = sts_runs_readier_is_inferred(&thread->runs, stall.row);
  if (!from.in_sight || is_inferred)
    name_end(brush, from, readier, is_inferred);
  if (!to.in_sight)
    name_end(brush, to, stall.owner, FALSE);
}

static void paint_flows(const StsBrush *brush, StsFlowRows rows) {
  enum { MAX_ARROWS = 64 };
  const StsCapture *capture = brush->capture;

  for (guint32 i = 0; i < MIN(rows.n_rows, MAX_ARROWS); i++) {
    StsFlowEnd from = capture->flows.from[rows.rows[i]], to = capture->flows.to[rows.rows[i]];
    if (sts_range_meets(brush->scene->view, (StsRange){from.time, to.time + 1}))
      paint_arrow(brush, find_end(brush, sts_element_for_flow_end(capture, from), from.time),
                  find_end(brush, sts_element_for_flow_end(capture, to), to.time));
  }
}

/* The first of @steps that ends after @time. */
static guint search_steps(const GArray *steps, StsTime time) {
  guint low = 0, high = steps->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(steps, StsCriticalStep, middle).range.end <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* The step that is in view after @step, or the first for NULL. It skips those that end in the same column. */
static const StsCriticalStep *find_next_step(const StsBrush *brush, const GArray *steps,
                                             const StsCriticalStep *step) {
  StsRange view = brush->scene->view;
  StsTime time = view.start;

  if (step) {
    int column = CLAMP(sts_brush_column(brush, step->range.end), brush->left, brush->right - 1);
    time = sts_brush_is_wide(brush, step->range) ? step->range.end
                                                 : MAX(step->range.end, brush->times[column + 1]);
  }
  guint index = search_steps(steps, time);
  return index < steps->len && g_array_index(steps, StsCriticalStep, index).range.start < view.end
             ? &g_array_index(steps, StsCriticalStep, index)
             : NULL;
}

/* One line, under whatever holds the others up, so that it hides no label. */
static void paint_path(const StsBrush *brush, const StsCriticalPath *path, StsBox plot) {
  const StsCriticalStep *step = NULL;

  while ((step = find_next_step(brush, path->operations, step)))
    outline_in_lane(brush, sts_lane_for_element(brush->capture, step->element), step->element);
  sts_canvas_set_clip(brush->canvas, plot);

  cairo_t *cr = sts_canvas_get_cairo(brush->canvas);
  End subject = find_end(brush, path->subject, path->range.start);
  cairo_new_path(cr);
  if (subject.in_sight)
    cairo_move_to(cr, subject.x, subject.y);
  while ((step = find_next_step(brush, path->steps, step))) {
    End start = find_end(brush, step->element, MAX(step->range.start, brush->scene->view.start));
    double y = start.y + start.half_height;

    cairo_line_to(cr, start.x, y);
    cairo_line_to(cr, MIN(sts_brush_x(brush, step->range.end), brush->right), y);
  }
  sts_color_use(brush->palette->background, cr);
  cairo_set_line_width(cr, 5 * brush->scale);
  cairo_stroke_preserve(cr);
  sts_color_use(brush->palette->arrow, cr);
  cairo_set_line_width(cr, 2.5 * brush->scale);
  cairo_stroke(cr);
}

void sts_paint_overlay(const StsBrush *brush) {
  const StsScene *scene = brush->scene;
  StsBox plot = {brush->left, STS_OVERVIEW_HEIGHT * brush->scale, brush->right, scene->height * brush->scale};
  StsElement selected = scene->selected;

  sts_canvas_set_clip(brush->canvas, plot);
  if (!sts_range_equal(scene->range, STS_ALL_TIME))
    paint_range(brush);
  plot.top = STS_LANES_TOP * brush->scale;
  if (scene->lanes->path)
    paint_path(brush, scene->lanes->path, plot);
  outline_selected_cell(brush);
  if (selected.kind == STS_ELEMENT_NONE || selected.kind == STS_ELEMENT_THREAD)
    return;
  outline_selected(brush, selected);

  StsElement stall = sts_element_readied_stall(brush->capture, selected);
  sts_canvas_set_clip(brush->canvas, plot);
  /* The path shows the same hand-over. */
  if (stall.kind != STS_ELEMENT_NONE &&
      !(scene->lanes->path && sts_element_equal(scene->lanes->path->subject, stall)))
    paint_readied_by(brush, stall);
  if (sts_element_kinds[selected.kind].has_flows) {
    paint_flows(brush, sts_element_flows_to(brush->capture, selected));
    paint_flows(brush, sts_element_flows_from(brush->capture, selected));
  }
}
