#include "sts-first-view.h"
#include "sts-flame-graph.h"
#include "sts-paint.h"
#include "sts-pick.h"
#include "sts-preview.h"
#include "sts-span-charts.h"
#include "sts-workout.h"

enum { WIDTH = STS_HEADER_WIDTH + 130, HEIGHT = 260, N_CLICKS = 6, N_CHARTED = 3 };

/* Kept, as the window keeps its own: loading fonts takes far longer than painting. */
static StsCanvas *begin_picture(void) {
  static StsCanvas *canvas;
  static cairo_surface_t *image;

  if (!canvas) {
    canvas = sts_canvas_new("Sans");
    image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  }
  sts_canvas_begin(canvas, image, sts_palette_get(FALSE), 1);
  return canvas;
}

/* A cairo context that has once been given a bad matrix or string draws nothing more. */
static void end_picture(StsCanvas *canvas) {
  g_assert_cmpint(cairo_status(sts_canvas_get_cairo(canvas)), ==, CAIRO_STATUS_SUCCESS);
  sts_canvas_end(canvas);
}

static void click(StsScene *scene, GRand *random) {
  StsCapture *capture = scene->lanes->capture;
  StsPick pick = sts_scene_pick(scene, g_rand_double_range(random, 0, WIDTH),
                                g_rand_double_range(random, STS_LANES_TOP, HEIGHT));

  if (!pick.lane || pick.element.kind == STS_ELEMENT_NONE)
    return;
  sts_workout_describe(capture, pick.element, pick.time);
  if (pick.cell.element.kind != STS_ELEMENT_NONE) {
    g_free(sts_lane_describe_cell(capture, pick.lane, pick.cell));
    sts_lane_step_cell(capture, pick.lane, pick.cell, g_rand_boolean(random) ? 1 : -1);
  }
  scene->focused_time = pick.time;
  scene->focused_row = pick.cell.row;
  StsElement next = sts_lane_step(capture, pick.lane, pick.element, g_rand_boolean(random) ? 1 : -1);
  scene->selected = next.kind != STS_ELEMENT_NONE ? next : pick.element;
  scene->focused = pick.lane->id;
}

void sts_workout_paint_timeline(StsCapture *capture, StsLayout *layout, GRand *random) {
  g_autoptr(StsSelection) selection = sts_workout_choose_selection(capture, random);
  g_autoptr(StsCriticalPath) path =
      capture->threads->len > 0 && g_rand_boolean(random)
          ? sts_critical_path_new(capture, sts_element_for_thread(g_rand_int(random) % capture->threads->len),
                                  NULL, NULL)
          : NULL;
  g_autoptr(GArray) charted = g_array_new(FALSE, FALSE, sizeof(StsThreadId));
  g_autoptr(StsSeries) series = sts_series_new(capture, capture->target, NULL, NULL);
  StsFirstView first = sts_find_first_view(capture, capture->target);
  StsLaneOptions options = {capture->target,
                            g_rand_boolean(random) ? first.folded : 0,
                            .sort_range = STS_ALL_TIME,
                            .revealed = STS_NO_LANE_ID,
                            .path = path,
                            .flame_charts = charted};

  for (StsThreadId id = 0; id < MIN(capture->threads->len, N_CHARTED); id++)
    g_array_append_vals(charted, &(StsThreadId){g_rand_int(random) % capture->threads->len}, 1);
  if (capture->resources->len > 1) {
    g_autofree char *key =
        sts_resource_get_lane_key(capture, 1 + g_rand_int(random) % (capture->resources->len - 1));
    sts_layout_set(layout, key, (StsLaneSettings){.pinned = TRUE});
  }
  g_autoptr(StsLanes) lanes = sts_lanes_new(capture, layout, &options);
  g_autofree StsOverview *overview = sts_overview_new(capture, capture->target);
  StsScene scene = {
      .lanes = lanes,
      .overview = overview,
      .width = WIDTH,
      .height = HEIGHT,
      .view = sts_view_clamp(capture, sts_workout_choose_range(capture, random)),
      .toggles = g_rand_int_range(random, 0, 1 << STS_N_TOGGLES),
      .range = selection->filter->range,
      .dimming = sts_filter_get_active(selection->filter) ? selection : NULL,
      .focused = STS_NO_LANE_ID,
      .series = series,
  };

  if (lanes->lanes->len > 0) {
    const StsLane *lane = sts_lanes_get(lanes, g_rand_int(random) % lanes->lanes->len);
    scene.scroll = sts_scene_scroll_to(&scene, lane);
    sts_lanes_move(lanes, layout, lane->id, 1);
  }
  for (int i = 0; i < N_CLICKS; i++)
    click(&scene, random);
  if (scene.selected.kind != STS_ELEMENT_NONE && g_rand_boolean(random))
    scene.view = sts_view_reveal(capture, scene.view, sts_element_range(capture, scene.selected));

  StsCanvas *canvas = begin_picture();
  (g_rand_boolean(random) ? sts_paint : sts_paint_picture)(&scene, canvas);
  end_picture(canvas);
}

/* The window shows only the first view, but any lane can come to lie in that, at any scale. */
void sts_workout_paint_preview(StsCapture *capture, GRand *random) {
  enum { MAX_PAGES = 8 };
  g_autoptr(StsLayout) layout = sts_layout_new();

  layout->sort_by = g_rand_int_range(random, -1, STS_N_CATEGORIES);
  g_autoptr(StsPreview) preview = sts_preview_new(capture, layout);
  g_autoptr(StsLanes) unfolded =
      sts_lanes_new(capture, layout,
                    &(StsLaneOptions){capture->target, .sort_range = STS_ALL_TIME, .revealed = STS_NO_LANE_ID,
                                      .is_hasty = TRUE});
  /* In few columns, a small file too is painted from its summaries. */
  int width = g_rand_boolean(random) ? WIDTH : STS_HEADER_WIDTH + g_rand_int_range(random, 1, 8);
  StsScene scene = sts_preview_get_scene(preview, width, HEIGHT, STS_DEFAULT_TOGGLES);
  StsCanvas *canvas = begin_picture();

  sts_paint(&scene, canvas);
  scene.lanes = unfolded;
  if (g_rand_boolean(random))
    scene.view =
        sts_view_zoom(capture, scene.view, g_rand_double_range(random, 1, 50), g_rand_double(random));
  for (int page = 0; page < MAX_PAGES && page * (HEIGHT - STS_LANES_TOP) < unfolded->height; page++) {
    scene.scroll = MAX(unfolded->height - (page + 1) * (HEIGHT - STS_LANES_TOP), 0);
    sts_paint(&scene, canvas);
  }
  end_picture(canvas);
}

static void paint_timeline(StsCapture *capture, GRand *random) {
  g_autoptr(StsLayout) layout = sts_layout_new();

  layout->sort_by = g_rand_int_range(random, -1, STS_N_CATEGORIES);
  sts_workout_paint_timeline(capture, layout, random);
}

static void paint_charts(StsCapture *capture, GRand *random) {
  g_autoptr(StsSelection) selection = sts_workout_choose_selection(capture, random);
  StsTreeOptions options = {g_rand_int_range(random, 0, STS_TREE_SAMPLES + 1)};
  g_autoptr(StsCallTree) tree = sts_call_tree_new(selection, options, NULL, NULL);
  g_autoptr(StsResultTable) spans = sts_span_stats_new(selection, NULL, NULL);
  StsFlameGraph flames = {tree, g_rand_int(random) % tree->nodes->len, .width = WIDTH, .height = HEIGHT};
  StsCanvas *canvas = begin_picture();

  flames.scroll = MAX(sts_flame_graph_measure(&flames) - HEIGHT, 0);
  sts_flame_graph_paint(&flames, canvas);
  sts_flame_graph_pick(&flames, WIDTH / 2.0, HEIGHT / 2.0);
  if (spans->n_rows > 0) {
    StsSpanChart chart = {capture, sts_span_stats_get(spans, 0), g_rand_int_range(random, 0, STS_N_MEASURES),
                          .width = WIDTH, .height = HEIGHT};
    StsRange values;
    sts_span_chart_paint_histogram(&chart, canvas);
    sts_span_chart_paint_plot(&chart, canvas);
    sts_span_chart_pick_point(&chart, WIDTH / 2.0, HEIGHT / 2.0);
    g_array_unref(sts_span_chart_pick_bar(&chart, WIDTH / 2.0, &values));
  }
  end_picture(canvas);
}

const StsWorkoutStep sts_picture_steps[] = {{"timeline", paint_timeline}, {"charts", paint_charts}, {NULL}};
