/* Flame charts, the lanes of resources, and what stalls are labelled. */
#include "sts-flame-chart.h"
#include "sts-idling.h"
#include "sts-paint.h"
#include "sts-pick.h"
#include "sts-resource-history.h"
#include "sts-search.h"
#include "sts-stall-label.h"
#include "sts-test.h"

#define SAMPLED "data/demo/frames-dwarf.script.txt.xz"

static StsLanes *lay_out(StsCapture *capture, const StsLayout *layout, StsThreadId charted) {
  g_autoptr(GArray) threads = g_array_append_val(g_array_new(FALSE, FALSE, sizeof(StsThreadId)), charted);

  return sts_lanes_new(capture, layout,
                       &(StsLaneOptions){capture->target, STS_DEFAULT_FOLDED, .revealed = STS_NO_LANE_ID,
                                         .flame_charts = threads});
}

/* "0-30 main|…": a row's cells by their times in milliseconds and their titles, as the arrow keys find them.
 */
static void assert_row(const StsCapture *capture, const StsLane *lane, int row, const char *want) {
  g_autoptr(GString) text = g_string_new(NULL);

  for (StsLaneCell cell = sts_lane_find_cell(capture, lane, row, 0); cell.element.kind != STS_ELEMENT_NONE;
       cell = sts_lane_step_cell(capture, lane, cell, 1)) {
    g_autofree char *title = sts_lane_describe_cell(capture, lane, cell);

    title[strcspn(title, "\n·")] = '\0';
    g_string_append_printf(text, "%s%ld-%ld %s", text->len > 0 ? "|" : "",
                           (long)((cell.range.start - capture->range.start) / STS_MILLISECOND),
                           (long)((cell.range.end - capture->range.start) / STS_MILLISECOND),
                           g_strchomp(title));
  }
  g_assert_cmpstr(text->str, ==, want);
}

static void test_samples_alone(void) {
  static const struct {
    int millisecond;
    const char *function;
  } samples[] = {{0, "load"}, {1, "load"},  {2, "draw"},  {3, "draw"},
                 {4, "load"}, {20, "load"}, {21, "draw"}, {22, "draw"}};
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(StsLayout) layout = sts_layout_new();

  for (guint i = 0; i < G_N_ELEMENTS(samples); i++)
    g_string_append_printf(
        text,
        "game 7/7 [000] 1.%03d000: 1000000 cpu-clock:\n\t4010%02x %s+0x%x (/opt/game)\n\t400f00 main+0x10 (/opt/game)\n\t7f00 __libc_start_main+0x10 (/usr/lib/libc.so.6)\n\n",
        samples[i].millisecond, i, samples[i].function, i);
  g_autoptr(StsCapture) capture = sts_test_load_text(text->str);
  g_autoptr(StsLanes) lanes = lay_out(capture, layout, 0);
  const StsLane *lane = sts_lanes_find(lanes, (StsLaneId){STS_LANE_FLAMES, 0});

  g_assert_cmpint(lane->n_rows, ==, 2);
  assert_row(capture, lane, 0, "0-5 main|20-22 main");
  assert_row(capture, lane, 1, "0-2 load|2-4 draw|4-5 load|20-21 load|21-22 draw");
}

static gboolean goes_on(const StsFlameChart *chart, guint32 stretch, guint row) {
  return stretch > 0 && stretch < chart->table.n_rows && chart->start[stretch] == chart->end[stretch - 1] &&
         sts_flame_chart_node(chart, chart->node[stretch])->depth > row &&
         sts_flame_chart_node(chart, chart->node[stretch - 1])->depth > row &&
         sts_flame_chart_frame(chart, stretch, row) == sts_flame_chart_frame(chart, stretch - 1, row);
}

/* The searches find what a walk over the stretches does. */
static void test_frames(void) {
  g_autoptr(StsCapture) capture = sts_test_load(SAMPLED);
  g_autoptr(StsFlameChart) chart =
      sts_flame_chart_new(capture, sts_test_thread(capture, "AppMain")->channel.index, NULL);
  guint n_waits_seen = 0;

  for (guint32 stretch = 0; stretch < chart->table.n_rows; stretch++) {
    const StsFlameNode *node = sts_flame_chart_node(chart, chart->node[stretch]);

    for (guint row = 0; row < node->depth; row++) {
      guint32 first, last, plain_first = stretch, plain_last = stretch;

      while (goes_on(chart, plain_first, row))
        plain_first--;
      while (goes_on(chart, plain_last + 1, row))
        plain_last++;
      sts_flame_chart_find_frame(chart, stretch, row, &first, &last);
      g_assert_true(first == plain_first && last == plain_last);
    }
    /* A run with no sample does not go on in the call that has just ended its wait. */
    if (stretch > 0 && chart->kind[stretch] == STS_ELEMENT_RUN &&
        chart->kind[stretch - 1] == STS_ELEMENT_STALL && node->depth > 0)
      g_assert_true(node->origin != STS_FRAME_KERNEL &&
                    (chart->node[stretch] != chart->node[stretch - 1] ||
                     !STS_SPARSE_GET(&sts_capture_thread(capture, chart->thread)->runs, stack,
                                     chart->row[stretch - 1])));
    if (chart->kind[stretch] == STS_ELEMENT_STALL && node->depth > 0)
      n_waits_seen +=
          g_str_equal(sts_capture_string(capture, sts_flame_chart_node(chart, node->parent)->function),
                      "update_player_armor");
  }
  g_assert_cmpuint(n_waits_seen, >, 0);
}

/* At any zoom, a pixel is painted where a frame is picked in the middle of it, and none where nothing is
 * near. */
static void test_painted_where_picked(void) {
  enum { WIDTH = 600, HEIGHT = 400 };
  g_autoptr(StsCapture) capture = sts_test_load(SAMPLED);
  g_autoptr(StsLayout) layout = sts_layout_new();
  StsThreadId thread = sts_test_thread(capture, "AppMain")->channel.index;
  g_autoptr(StsLanes) lanes = lay_out(capture, layout, thread);
  g_autoptr(StsCanvas) canvas = sts_canvas_new("Sans");
  const StsLane *lane = sts_lanes_find(lanes, (StsLaneId){STS_LANE_FLAMES, thread});
  const StsPalette *palette = sts_palette_get(FALSE);
  cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  StsScene scene = {lanes, NULL, WIDTH, HEIGHT, .range = STS_ALL_TIME, .focused = STS_NO_LANE_ID};
  guint n_inside = 0, n_outside = 0;

  for (int zoom = 1; zoom < 5000; zoom *= 4) {
    scene.view = sts_view_zoom(capture, sts_view_all(capture), zoom, 0.5);
    sts_canvas_begin(canvas, image, palette, 1);
    sts_paint(&scene, canvas);
    sts_canvas_end(canvas);
    for (int row = 0; row < MIN(lane->n_rows, 8); row++) {
      int y = sts_scene_lane_top(&scene, lane) + sts_lane_row_top(lane, row);
      const guint32 *pixels = (const guint32 *)cairo_image_surface_get_data(image) + (gsize)y * WIDTH;

      for (int x = STS_HEADER_WIDTH; x < WIDTH; x += 3) {
        StsLaneCell cell = sts_scene_pick(&scene, x + 0.5, y).cell;
        gboolean is_painted =
            (pixels[x] & 0xffffff) != palette->background && (pixels[x] & 0xffffff) != palette->grid;

        if (cell.element.kind == STS_ELEMENT_NONE && ++n_outside)
          g_assert_false(is_painted);
        else if (sts_scene_time_to_x(&scene, cell.range.start) < x - 2 &&
                 sts_scene_time_to_x(&scene, cell.range.end) > x + 3 && ++n_inside)
          g_assert_true(is_painted);
      }
    }
  }
  g_assert_true(n_inside > 500 && n_outside > 500);
  cairo_surface_destroy(image);
}

#define SWITCH(core, time, from, from_tid, state, to, to_tid) \
  from "-" #from_tid " [00" #core "] d..2. 1.0" #time "000: sched_switch: prev_comm=" from \
       " prev_pid=" #from_tid " prev_prio=120 prev_state=" state " ==> next_comm=" to " next_pid=" #to_tid \
       " next_prio=120\n"
#define WAKE(core, time, by, by_tid, name, tid) \
  by "-" #by_tid " [00" #core "] d..2. 1.0" #time "000: sched_waking: comm=" name " pid=" #tid \
     " prio=120 target_cpu=000\n"

/* The owner has the lock until 30 ms, as edges tell, and hands it to a, which hands it to b at 50 ms. */
static void test_convoy(void) {
  static const char *const events[] = {SWITCH(0, 00, "i", 0, "R", "owner", 1),
                                       SWITCH(2, 00, "i", 0, "R", "b", 3),
                                       SWITCH(1, 00, "i", 0, "R", "a", 2),
                                       SWITCH(1, 10, "a", 2, "S", "i", 0),
                                       SWITCH(2, 20, "b", 3, "S", "i", 0),
                                       WAKE(0, 30, "owner", 1, "a", 2),
                                       SWITCH(1, 31, "i", 0, "R", "a", 2),
                                       WAKE(1, 50, "a", 2, "b", 3),
                                       SWITCH(2, 51, "i", 0, "R", "b", 3),
                                       SWITCH(0, 60, "owner", 1, "S", "i", 0),
                                       NULL};
  g_autofree char *text = g_strjoinv("", (char **)events);
  g_autoptr(StsCapture) capture = sts_test_load_text(text);
  g_autoptr(StsLayout) layout = sts_layout_new();
  StsThread *owner = sts_test_thread(capture, "owner"), *a = sts_test_thread(capture, "a"),
            *b = sts_test_thread(capture, "b");
  StsResourceId lock = capture->resources->len;

  g_array_append_vals(capture->resources,
                      &(StsResource){STS_WAIT_LOCK, sts_strings_add(capture->strings, "inventory")}, 1);
  STS_SPARSE_SET(&a->runs, resource, 0, lock);
  STS_SPARSE_SET(&b->runs, resource, 0, lock);
  sts_edges_add(&a->edges, sts_thread_waiting(a, 0), owner->channel.index, STS_NO_RESOURCE, FALSE);
  sts_edges_add(&b->edges, (StsRange){b->runs.end[0], a->runs.readied[0]}, owner->channel.index,
                STS_NO_RESOURCE, FALSE);
  sts_edges_seal(&a->edges);
  sts_edges_seal(&b->edges);
  sts_layout_set(layout, "resource:lock:inventory", (StsLaneSettings){.pinned = TRUE});
  sts_layout_set(layout, "resource:lock:of another capture", (StsLaneSettings){.pinned = TRUE});

  g_autoptr(StsLanes) lanes = lay_out(capture, layout, STS_NO_THREAD);
  const StsLane *lane = sts_lanes_find(lanes, (StsLaneId){STS_LANE_RESOURCE, lock});
  g_assert_cmpuint(lanes->n_members[STS_GROUP_PINNED], ==, 1);
  assert_row(capture, lane, 0, "10-30 held by owner|30-50 probably held by a");
  assert_row(capture, lane, 1, "10-20 a waits|20-30 a and 1 other wait|30-50 b waits");

  StsTime time = capture->range.start + 40 * STS_MILLISECOND;
  g_assert_true(sts_element_equal(sts_lane_find_cell(capture, lane, 0, time).element,
                                  (StsElement){STS_ELEMENT_RUN, a->channel.index, 1}));
  g_assert_true(sts_element_equal(sts_lane_find_cell(capture, lane, 1, time).element,
                                  (StsElement){STS_ELEMENT_STALL, b->channel.index, 0}));
  g_autofree char *what = sts_label_awaited_briefly(capture, &a->runs, 0);
  g_assert_cmpstr(what, ==, "inventory");
}

static void test_stall_labels(void) {
  g_autoptr(StsCapture) capture = sts_test_load(SAMPLED);
  guint n_named = 0;

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsRuns *runs = &sts_capture_thread(capture, id)->runs;

    for (guint32 row = 0; row < runs->table.n_rows; row++) {
      g_autofree char *where = sts_label_waiting_place(capture, runs, row);

      g_assert_false(where && (g_str_has_prefix(where, "__") || strstr(where, "futex")));
      n_named += g_strcmp0(where, "update_player_armor") == 0;
    }
  }
  g_assert_cmpuint(n_named, >, 0);
}

static guint count_idle_among_longest(StsCapture *capture, const StsFilter *filter, guint *n_all) {
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter, NULL, NULL);
  g_autoptr(GArray) stalls = sts_search_longest_stalls(selection, NULL, NULL);
  guint n_idle = 0;

  for (guint i = 0; i < stalls->len; i++) {
    StsElement stall = g_array_index(stalls, StsElement, i);
    n_idle += sts_thread_is_idle(capture, sts_capture_thread(capture, stall.owner), stall.row);
  }
  *n_all = stalls->len;
  return n_idle;
}

static void test_longest_skip_idling(void) {
  g_autoptr(StsCapture) capture = sts_test_load(SAMPLED);
  g_autoptr(StsFilter) filter = sts_filter_new();
  guint n_all, n_idle = count_idle_among_longest(capture, filter, &n_all);

  g_assert_true(n_idle == 0 && n_all > 0);
  sts_filter_add(filter, STS_FACET_THREAD, sts_test_thread(capture, "Logger")->channel.index);
  sts_filter_add(filter, STS_FACET_CATEGORY, STS_CATEGORY_SYNCHRONIZATION);
  n_idle = count_idle_among_longest(capture, filter, &n_all);
  g_assert_true(n_idle == n_all && n_all > 0);
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/flame-chart/samples-alone", test_samples_alone);
  g_test_add_func("/flame-chart/frames", test_frames);
  g_test_add_func("/flame-chart/painted-where-picked", test_painted_where_picked);
  g_test_add_func("/resource/convoy", test_convoy);
  g_test_add_func("/stalls/labels", test_stall_labels);
  g_test_add_func("/stalls/longest-skip-idling", test_longest_skip_idling);
  return g_test_run();
}
