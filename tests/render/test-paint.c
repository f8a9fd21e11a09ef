/* What the timeline paints, in pixels, and what a click there picks. */
#include "sts-legend.h"
#include "sts-paint.h"
#include "sts-pick.h"
#include "sts-schedule.h"
#include "sts-strip.h"
#include "sts-waits.h"

/* The chain's 7.5 ms, at 100 pixels a millisecond. */
enum { PLOT_WIDTH = 750, HEIGHT = 480 };

typedef struct {
  StsCapture *capture;
  StsLayout *layout;
  StsLanes *lanes;
  StsScene scene;
  const StsPalette *palette;
  cairo_surface_t *image;
  int scale;
} Picture;

static void lay_out(Picture *self, guint folded) {
  g_clear_pointer(&self->lanes, sts_lanes_unref);
  self->lanes = sts_lanes_new(self->capture, self->layout,
                              &(StsLaneOptions){self->capture->target, folded, .revealed = STS_NO_LANE_ID});
  self->scene.lanes = self->lanes;
}

static void show(Picture *self, StsCapture *capture) {
  g_set_object(&self->capture, capture);
  self->scene.view = sts_view_all(capture);
  lay_out(self, 0);
}

static void set_up(Picture *self, gconstpointer scale) {
  g_autoptr(StsCapture) capture = sts_test_load("tests/data/cases/chain.txt");

  self->scale = GPOINTER_TO_INT(scale);
  self->palette = sts_palette_get(self->scale == 2);
  self->layout = sts_layout_new();
  self->scene = (StsScene){.width = STS_HEADER_WIDTH + PLOT_WIDTH,
                           .height = HEIGHT,
                           .toggles = STS_DEFAULT_TOGGLES,
                           .range = STS_ALL_TIME,
                           .focused = STS_NO_LANE_ID};
  self->image =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, self->scene.width * self->scale, HEIGHT * self->scale);
  show(self, capture);
}

static void tear_down(Picture *self, gconstpointer data) {
  cairo_surface_destroy(self->image);
  sts_lanes_unref(self->lanes);
  sts_layout_free(self->layout);
  g_object_unref(self->capture);
}

static void paint(Picture *self) {
  g_autoptr(StsCanvas) canvas = sts_canvas_new("Sans");

  sts_canvas_begin(canvas, self->image, self->palette, self->scale);
  sts_paint(&self->scene, canvas);
  sts_canvas_end(canvas);
  cairo_surface_flush(self->image);
}

/* In device pixels. */
static StsColor get_pixel(const Picture *self, int x, int y) {
  return ((const guint32 *)(cairo_image_surface_get_data(self->image) +
                            (gsize)y * cairo_image_surface_get_stride(self->image)))[x] &
         0xffffff;
}

/* In logical pixels, from the plot's left. */
static int count(const Picture *self, StsBox box, StsColor color) {
  int n_pixels = 0;

  for (int y = box.top * self->scale; y < box.bottom * self->scale; y++)
    for (int x = box.left * self->scale; x < box.right * self->scale; x++)
      n_pixels += get_pixel(self, STS_HEADER_WIDTH * self->scale + x, y) == color;
  return n_pixels;
}

static StsThreadId find_thread(const Picture *self, const char *name) {
  return sts_test_thread(self->capture, name)->channel.index;
}

static int lane_top(const Picture *self, StsLaneKind kind, guint32 index) {
  return sts_scene_lane_top(&self->scene, sts_lanes_find(self->lanes, (StsLaneId){kind, index}));
}

/* The lower half of a thread's bar, which short red lines do not reach. */
static StsBox bar(const Picture *self, const char *thread, int left, int right) {
  int top = lane_top(self, STS_LANE_THREAD, find_thread(self, thread));

  return (StsBox){left, top + 14, right, top + 25};
}

/* A cross-hatch repeats every tile, and has lines along both diagonals: it mirrors onto itself. */
static void assert_hatched(const Picture *self, StsBox box, StsCategory category) {
  StsColor ground = sts_palette_get_pattern_ground(self->palette, category);
  int tile = STS_TILE_SIZE * self->scale, n_on_lines = 0;
  int left = ((STS_HEADER_WIDTH + box.left) * self->scale / tile + 1) * tile, top = box.top * self->scale;

  for (int y = top; y < top + tile; y++) {
    for (int x = 0; x < tile; x++) {
      g_assert_cmphex(get_pixel(self, left + x, y), ==, get_pixel(self, left + tile + x, y));
      g_assert_cmpint(get_pixel(self, left + x, y) == ground, ==,
                      get_pixel(self, left + (tile + self->scale - 1 - x) % tile, y) == ground);
      n_on_lines += get_pixel(self, left + x, y) != ground;
    }
    g_assert_cmphex(get_pixel(self, left + y % tile, y), !=, ground);
  }
  g_assert_true(n_on_lines >= 2 * tile - 2 && n_on_lines < tile * tile * 3 / 4);
}

static void test_hatch(Picture *self, gconstpointer data) {
  StsColor execution = self->palette->categories[STS_CATEGORY_EXECUTION];

  paint(self);
  assert_hatched(self, bar(self, "Thread#1", 300, 400), STS_CATEGORY_SYNCHRONIZATION);
  assert_hatched(self, bar(self, "Thread#1", 610, 690), STS_CATEGORY_PREEMPTION);
  assert_hatched(self, bar(self, "Thread#2", 300, 400), STS_CATEGORY_IO);
  /* It runs for the first 0.2 ms and the last 0.5. */
  g_assert_cmpint(count(self, bar(self, "Thread#1", 0, PLOT_WIDTH), execution), ==,
                  70 * 11 * self->scale * self->scale);

  self->scene.toggles &= ~STS_TOGGLE_SHADE;
  paint(self);
  g_assert_cmpint(count(self, bar(self, "Thread#1", 310, 390), self->palette->background), ==,
                  80 * 11 * self->scale * self->scale);
}

static void test_red_lines(Picture *self, gconstpointer data) {
  StsColor red = self->palette->context_switch;
  int top = lane_top(self, STS_LANE_THREAD, find_thread(self, "Thread#1")),
      core = lane_top(self, STS_LANE_CORE, 0);
  int area = self->scale * self->scale;

  paint(self);
  g_assert_cmpint(count(self, (StsBox){698, top, 702, top + 30}, red), ==, STS_SWITCH_HEIGHT * area);
  g_assert_cmpint(count(self, (StsBox){698, core, 702, core + 30}, red), ==, STS_SWITCH_HEIGHT * area);
  g_assert_cmpint(count(self, (StsBox){25, top, 695, top + 30}, red), ==, 0);

  self->scene.toggles |= STS_TOGGLE_BOLD_SWITCHES;
  paint(self);
  g_assert_cmpint(count(self, (StsBox){698, top, 703, top + 30}, red), ==, 2 * 30 * area);

  sts_layout_set(self->layout, "thread:Thread#1", (StsLaneSettings){.off = STS_TOGGLE_SWITCHES});
  lay_out(self, 0);
  paint(self);
  g_assert_cmpint(count(self, (StsBox){0, top, PLOT_WIDTH, top + 30}, red), ==, 0);
  g_assert_cmpint(count(self, (StsBox){0, core, PLOT_WIDTH, core + 30}, red), >, 0);
}

static void test_arrow(Picture *self, gconstpointer data) {
  int waiter = lane_top(self, STS_LANE_THREAD, find_thread(self, "Thread#1"));
  int readier = lane_top(self, STS_LANE_THREAD, find_thread(self, "Thread#2"));
  StsBox dot = {598, readier + 13, 602, readier + 17}, head = {697, waiter + 27, 703, waiter + 33};

  paint(self);
  g_assert_cmpint(count(self, dot, self->palette->arrow) + count(self, head, self->palette->arrow), ==, 0);

  self->scene.selected = (StsElement){STS_ELEMENT_STALL, find_thread(self, "Thread#1"), 0};
  paint(self);
  g_assert_cmpint(count(self, dot, self->palette->arrow), ==, 16 * self->scale * self->scale);
  g_assert_cmpint(count(self, head, self->palette->arrow), >, 12);

  /* With the readier off screen, the arrow starts at the edge. */
  self->scene.height = waiter + 60;
  self->scene.hides_dock = TRUE;
  paint(self);
  g_assert_cmpint(count(self, (StsBox){598, waiter + 48, 602, waiter + 52}, self->palette->arrow), >, 12);

  /* Folded away, both ends lie on the group's heading. */
  self->scene.height = HEIGHT;
  lay_out(self, 1U << STS_GROUP_TARGET);
  paint(self);
  int heading = lane_top(self, STS_LANE_GROUP, STS_GROUP_TARGET);
  g_assert_cmpint(count(self, (StsBox){697, heading + 12, 703, heading + 21}, self->palette->arrow), >, 12);
}

static void test_dimming(Picture *self, gconstpointer data) {
  StsColor execution = self->palette->categories[STS_CATEGORY_EXECUTION];
  g_autoptr(StsFilter) filter = sts_filter_new();

  sts_filter_add(filter, STS_FACET_FILE_IO, 0);
  g_autoptr(StsSelection) selection = sts_selection_new(self->capture, filter, NULL, NULL);
  self->scene.dimming = selection;
  paint(self);
  g_assert_cmpint(count(self, bar(self, "Thread#1", 0, PLOT_WIDTH), execution), ==, 0);
  /* Its read runs for 0.1 ms before and after the wait. */
  g_assert_cmpint(count(self, bar(self, "Thread#2", 0, PLOT_WIDTH), execution), ==,
                  20 * 11 * self->scale * self->scale);
}

static void test_lone_spike(Picture *self, gconstpointer data) {
  g_autoptr(StsCapture) capture = sts_test_load_text(
      "t-7 [000] d..2. 1.000000000: sched_switch: prev_comm=t prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=i next_pid=0 next_prio=120\n"
      "i-0 [000] d..2. 500.123456789: sched_switch: prev_comm=i prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=t next_pid=7 next_prio=120\n"
      "t-7 [000] d..2. 500.123456790: sched_switch: prev_comm=t prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=i next_pid=0 next_prio=120\n"
      "i-0 [000] d..2. 1000.000000000: cpu_idle: state=1 cpu_id=0\n");
  StsTime spike = 500123456789;

  show(self, capture);
  for (StsTime reach = 400 * STS_SECOND; reach >= 10; reach /= 7) {
    self->scene.view = (StsRange){spike - reach, spike + reach + 3};
    paint(self);
    g_assert_cmpint(
        count(self, bar(self, "t", 0, PLOT_WIDTH), self->palette->categories[STS_CATEGORY_EXECUTION]), >, 0);

    double x = sts_scene_time_to_x(&self->scene, spike);
    g_assert_cmpint(sts_scene_pick(&self->scene, x + 1, bar(self, "t", 0, 0).top + 3).element.kind, ==,
                    STS_ELEMENT_RUN);
  }
}

static void test_last_sliver(Picture *self, gconstpointer data) {
  g_autoptr(StsCapture) capture =
      sts_test_load_text("t-7 [000] ..... 1.000000: cpu_idle: state=1 cpu_id=0\n"
                         "t-7 [000] ..... 99.000000: tracing_mark_write: B|7|Late\n"
                         "t-7 [000] ..... 99.000001: tracing_mark_write: E|7\n");

  show(self, capture);
  paint(self);
  int top = lane_top(self, STS_LANE_TRACK, 0);
  g_assert_cmpint(
      count(self, (StsBox){PLOT_WIDTH - 1, top + 8, PLOT_WIDTH, top + 9}, self->palette->background), <,
      self->scale * self->scale);
}

enum { N_PERIODS = 40000, PERIOD = 10000, ODD_PERIOD = 23457, GAP_PERIODS = 2000 };

G_GNUC_PRINTF(3, 4) static void add_event(GString *text, StsTime time, const char *format, ...) {
  va_list arguments;

  g_string_append_printf(text, "t-7 [000] d..2. 1.%09ld: ", (long)time);
  va_start(arguments, format);
  g_string_append_vprintf(text, format, arguments);
  va_end(arguments);
}

/* A thread runs for a quarter of each period, and then sleeps; in one period it is in @odd_state instead.
 * Each run has a span, but for those near the odd one. */
static StsCapture *load_crowd(char odd_state) {
  g_autoptr(GString) text = g_string_new(NULL);

  for (StsTime period = 0; period < N_PERIODS; period++) {
    StsTime time = period * PERIOD;
    add_event(
        text, time,
        "sched_switch: prev_comm=i prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=t next_pid=7 next_prio=120\n");
    if (period == ODD_PERIOD || ABS(period - ODD_PERIOD) > GAP_PERIODS) {
      add_event(text, time + 1, "tracing_mark_write: B|7|Span\n");
      add_event(text, time + 2, "tracing_mark_write: E|7\n");
    }
    add_event(
        text, time + PERIOD / 4,
        "sched_switch: prev_comm=t prev_pid=7 prev_prio=120 prev_state=%c ==> next_comm=i next_pid=0 next_prio=120\n",
        period == ODD_PERIOD ? odd_state : 'S');
  }
  return sts_test_load_text(text->str);
}

static int find_column(const Picture *self, StsTime period) {
  return (int)sts_scene_time_to_x(&self->scene, STS_SECOND + period * PERIOD) - STS_HEADER_WIDTH;
}

/* The odd stall changes the picture, and only where it is. */
static void assert_odd_stall_shows(Picture *self, StsCapture *plain, StsCapture *odd, StsRange view) {
  gsize size = (gsize)cairo_image_surface_get_stride(self->image) * HEIGHT;
  int n_changed = 0;

  show(self, plain);
  self->scene.view = view;
  paint(self);
  g_autofree guint32 *before = g_memdup2(cairo_image_surface_get_data(self->image), size);
  show(self, odd);
  self->scene.view = view;
  paint(self);
  for (gsize i = 0; i < size / sizeof *before; i++) {
    int x = (int)(i % self->scene.width), y = (int)(i / self->scene.width);
    if (get_pixel(self, x, y) == (before[i] & 0xffffff))
      continue;
    g_assert_cmpint(ABS(x - STS_HEADER_WIDTH - find_column(self, ODD_PERIOD)), <=, 1);
    n_changed++;
  }
  g_assert_cmpint(n_changed, >, 0);
}

/* With more than a block of rows in a column, and with fewer. */
static void test_crowd(Picture *self, gconstpointer data) {
  g_autoptr(StsCapture) plain = load_crowd('S');
  g_autoptr(StsCapture) odd = load_crowd('D');
  g_autoptr(GRand) random = g_rand_new_with_seed(3);

  self->scene.toggles &= ~STS_TOGGLE_SWITCHES;
  for (guint round = 0; round < 12; round++) {
    assert_odd_stall_shows(
        self, plain, odd,
        (StsRange){STS_SECOND + (StsTime)PERIOD * g_rand_int_range(random, 0, 19000),
                   STS_SECOND + (StsTime)PERIOD * g_rand_int_range(random, 30000, N_PERIODS - 1)});
    int thread = lane_top(self, STS_LANE_THREAD, 0), core = lane_top(self, STS_LANE_CORE, 0);
    int spans = lane_top(self, STS_LANE_TRACK, 0) + 10, lone = find_column(self, ODD_PERIOD), n_in_gap = 0;
    int gap_left = find_column(self, ODD_PERIOD - GAP_PERIODS),
        gap_right = find_column(self, ODD_PERIOD + GAP_PERIODS);

    for (int x = 1; x < PLOT_WIDTH - 1; x++) {
      StsColor span = get_pixel(self, STS_HEADER_WIDTH + x, spans);
      gboolean has_span = span != self->palette->background && span != self->palette->grid;
      /* A quarter of what is left of 20 pixels, above the 2 that anything gets. */
      int ran = count(self, (StsBox){x, thread, x + 1, thread + 30},
                      self->palette->categories[STS_CATEGORY_EXECUTION]);
      int busy = count(self, (StsBox){x, core, x + 1, core + 30}, self->palette->hues[self->lanes->hues[0]]);

      g_assert_true(ran == 6 || ABS(x - lone) <= 1);
      g_assert_true(busy == 6 || busy == 7);
      if (x < gap_left || x > gap_right + 1)
        g_assert_true(has_span);
      else if (x > gap_left + 1 && x < gap_right - 1 && has_span && ++n_in_gap)
        g_assert_cmpint(ABS(x - lone), <=, 1);
    }
    g_assert_cmpint(n_in_gap, ==, 1);
  }
}

static GBytes *paint_bar(Picture *self, StsBox box) {
  GByteArray *pixels = g_byte_array_new();

  paint(self);
  for (int y = box.top; y < box.bottom; y++)
    for (int x = box.left; x < box.right; x++)
      g_byte_array_append(pixels, (const guint8 *)&(StsColor){get_pixel(self, STS_HEADER_WIDTH + x, y)},
                          sizeof(StsColor));
  return g_byte_array_free_to_bytes(pixels);
}

/* Idle waits are hatched on the plain background and the others on a tint, whether a column has one of them,
 * a few, or whole blocks. */
static void test_quiet_idling(Picture *self, gconstpointer data) {
  g_autoptr(StsCapture) capture = load_crowd('S');
  StsRuns *runs = &sts_test_thread(capture, "t")->runs;
  StsColor tint = sts_palette_get_pattern_ground(self->palette, runs->category[0]);
  StsTime middle = STS_SECOND + (StsTime)PERIOD * ODD_PERIOD;

  for (guint32 row = ODD_PERIOD; row < N_PERIODS; row++)
    sts_runs_add_wait_flags(runs, row, STS_WAIT_IN_TASK);
  show(self, capture);
  self->scene.toggles &= ~STS_TOGGLE_SWITCHES;
  for (StsTime n_periods = 16000; n_periods >= 4; n_periods /= 8) {
    self->scene.view = (StsRange){middle - n_periods * PERIOD, middle + n_periods * PERIOD};
    int top = lane_top(self, STS_LANE_THREAD, 0) + STS_BAR_INSET;
    StsBox idle = {0, top, PLOT_WIDTH / 2 - 2, top + 3},
           held_up = {PLOT_WIDTH / 2 + 2, top, PLOT_WIDTH, top + 3};

    paint(self);
    g_assert_cmpint(count(self, idle, tint), ==, 0);
    g_assert_cmpint(count(self, idle, self->palette->background), >, 200);
    g_assert_cmpint(count(self, held_up, tint), >, 200);
    g_assert_cmpint(count(self, held_up, self->palette->background), ==, 0);
  }

  /* A finding's wait stands out, whatever it looks like. */
  self->scene.view = sts_thread_waiting(sts_test_thread(capture, "t"), 1);
  int bar_top = lane_top(self, STS_LANE_THREAD, 0) + STS_BAR_INSET;
  for (int is_blamed = FALSE; is_blamed <= TRUE; is_blamed++) {
    paint(self);
    g_assert_cmpint(count(self, (StsBox){0, bar_top, PLOT_WIDTH, bar_top + 3}, tint) > 0, ==, is_blamed);
    sts_blamed_add(&self->scene.blamed, (StsElement){STS_ELEMENT_STALL, 0, 1});
  }

  /* Hasty lanes have the summary only by taking it over. */
  StsLaneOptions hasty = {capture->target, .revealed = STS_NO_LANE_ID, .is_hasty = TRUE};
  g_autoptr(StsLanes) lacking = sts_lanes_new(capture, self->layout, &hasty);
  hasty.earlier = self->lanes;
  g_autoptr(StsLanes) inheriting = sts_lanes_new(capture, self->layout, &hasty);
  g_assert_true(lacking->lacks_digests && !inheriting->lacks_digests);
  self->scene.view = sts_view_all(capture);
  g_autoptr(GBytes) thorough = paint_bar(self, bar(self, "t", 0, PLOT_WIDTH));
  self->scene.lanes = lacking;
  g_autoptr(GBytes) loud = paint_bar(self, bar(self, "t", 0, PLOT_WIDTH));
  self->scene.lanes = inheriting;
  g_autoptr(GBytes) inherited = paint_bar(self, bar(self, "t", 0, PLOT_WIDTH));
  g_assert_true(g_bytes_equal(thorough, inherited) && !g_bytes_equal(thorough, loud));
}

static void test_folded_devices(Picture *self, gconstpointer data) {
  lay_out(self, STS_DEFAULT_FOLDED);
  paint(self);
  int disks = lane_top(self, STS_LANE_GROUP, STS_GROUP_DISKS),
      cores = lane_top(self, STS_LANE_GROUP, STS_GROUP_CORES);
  StsColor read = self->palette->directions[STS_DIRECTION_READ];
  StsColor hue = self->palette->hues[self->lanes->hues[find_thread(self, "Thread#3")]];

  g_assert_cmpint(cores - disks, ==, 24);
  g_assert_cmpint(count(self, (StsBox){40, disks, 520, cores}, read), ==,
                  480 * 7 * self->scale * self->scale);
  g_assert_cmpint(count(self, (StsBox){535, disks, PLOT_WIDTH, cores}, read), ==, 0);
  g_assert_cmpint(count(self, (StsBox){30, cores, 690, cores + 24}, hue), ==,
                  660 * 7 * self->scale * self->scale);

  /* Where they do not fit, the dock leads to them, and hides no lane that is scrolled to. */
  self->scene.height = disks - 10;
  StsPick pick = sts_scene_pick(&self->scene, 200, self->scene.height - 5);
  g_assert_true(pick.area == STS_AREA_DOCK && pick.lane->group == STS_GROUP_CORES);
  const StsLane *last =
      sts_lanes_find(self->lanes, (StsLaneId){STS_LANE_THREAD, find_thread(self, "Thread#3")});
  self->scene.scroll = sts_scene_scroll_to(&self->scene, last);
  g_assert_cmpint(sts_scene_lane_top(&self->scene, last) + last->height, ==,
                  self->scene.height - STS_DOCK_HEIGHT);
}

/* Frames of 10 ms at 60 Hz, but for one of 30 ms and one of a minute. */
static StsSeries *load_frames(Picture *self, int n_frames) {
  g_autoptr(GString) text = g_string_new("[");

  for (gint64 i = 0, time = 0; i < n_frames; i++) {
    int duration = i == n_frames / 4 ? 30000 : i == n_frames / 2 ? 60000000 : 10000;
    g_string_append_printf(text,
                           "%s{\"ph\":\"X\",\"name\":\"Frame\",\"pid\":1,\"tid\":1,\"ts\":%ld,\"dur\":%d}",
                           i > 0 ? "," : "", (long)time, duration);
    time += (gint64)(duration / 16667 + 1) * 16667;
  }
  g_string_append(text, "]");
  g_autoptr(StsCapture) capture = sts_test_load_text(text->str);
  show(self, capture);
  return sts_series_new(capture, capture->target, NULL, NULL);
}

static void paint_picture(Picture *self) {
  g_autoptr(StsCanvas) canvas = sts_canvas_new("Sans");

  sts_canvas_begin(canvas, self->image, self->palette, self->scale);
  sts_paint_picture(&self->scene, canvas);
  sts_canvas_end(canvas);
  cairo_surface_flush(self->image);
}

static int measure_bar(const Picture *self, const StsStrip *strip, guint32 index) {
  int x = (int)sts_strip_locate(strip, index) - STS_HEADER_WIDTH, tallest = 0;
  StsColor color = sts_palette_get_bar(self->palette, sts_series_is_slow(strip->series, index));

  for (int at = x - 1; at <= x + 1; at++)
    tallest = MAX(tallest, count(self, (StsBox){at, 0, at + 1, STS_STRIP_HEIGHT}, color));
  return tallest / self->scale / self->scale;
}

static void test_strip(Picture *self, gconstpointer data) {
  for (int n_frames = 40; n_frames <= 4000; n_frames *= 100) {
    g_autoptr(StsSeries) series = load_frames(self, n_frames);
    StsStrip strip = {series, self->scene.width};
    guint32 slow = n_frames / 4, huge = n_frames / 2, longest[3];

    g_assert_cmpint(series->budget, ==, STS_SECOND / 60);
    g_autofree char *sentence = sts_series_describe(series);
    g_assert_true(g_pattern_match_simple("2 of 40* frames are slow", sentence));
    g_assert_true(sts_series_list_longest(series, longest, 3) == 3 && longest[0] == huge &&
                  longest[1] == slow);
    g_assert_true(sts_series_find_slow(series, slow + 1, 1) == huge &&
                  sts_series_find_slow(series, huge - 1, -1) == slow);
    g_assert_cmpuint(sts_series_find_slow(series, huge + 1, 1), ==, STS_NO_ROW);

    self->scene.series = series;
    paint_picture(self);
    g_assert_cmpint(measure_bar(self, &strip, n_frames / 8), >=, 12);
    g_assert_cmpint(measure_bar(self, &strip, slow), >, 20);
    g_assert_cmpint(measure_bar(self, &strip, huge), >=, 40);
    g_assert_cmpuint(sts_strip_pick(&strip, sts_strip_locate(&strip, slow) + 2), ==, slow);
    g_assert_cmpuint(sts_strip_pick(&strip, 50), ==, STS_NO_ROW);
  }
}

static void test_legend(Picture *self, gconstpointer data) {
  StsBox legend = {-STS_HEADER_WIDTH, HEIGHT - sts_legend_measure(&self->scene), PLOT_WIDTH, HEIGHT};
  const StsColor *colors = self->palette->categories;
  guint percents[4];

  paint_picture(self);
  g_assert_cmpint(count(self, legend, colors[STS_CATEGORY_EXECUTION]), ==,
                  14 * 14 * self->scale * self->scale);
  g_assert_cmpint(count(self, legend, colors[STS_CATEGORY_IO]), >, 0);
  g_assert_cmpint(count(self, legend, colors[STS_CATEGORY_GPU]), ==, 0);

  sts_legend_share_out((StsTime[]){333, 334, 333, 0}, 4, percents);
  g_assert_cmpmem(percents, sizeof percents, ((guint[]){33, 34, 33, 0}), sizeof percents);
  sts_legend_share_out((StsTime[]){126, 126, 127, 621}, 4, percents);
  g_assert_cmpmem(percents, sizeof percents, ((guint[]){13, 12, 13, 62}), sizeof percents);
}

static void test_picking(Picture *self, gconstpointer data) {
  StsThreadId waiter = find_thread(self, "Thread#1"), reader = find_thread(self, "Thread#2");
  const StsLane *lane = sts_lanes_find(self->lanes, (StsLaneId){STS_LANE_THREAD, waiter});
  int top = lane_top(self, STS_LANE_THREAD, waiter);
  StsElement stall = sts_scene_pick(&self->scene, STS_HEADER_WIDTH + 300, top + 18).element;

  g_assert_true(sts_element_equal(stall, (StsElement){STS_ELEMENT_STALL, waiter, 0}));
  g_assert_true(sts_element_equal(sts_scene_pick(&self->scene, STS_HEADER_WIDTH + 702, top + 6).element,
                                  sts_element_switch_in(self->capture, waiter, 1)));
  g_assert_true(
      sts_element_equal(sts_scene_pick(&self->scene, 50, top + 18).element, sts_element_for_thread(waiter)));
  g_assert_cmpint(
      sts_scene_pick(&self->scene, STS_HEADER_WIDTH + 300, lane_top(self, STS_LANE_FILES, reader) + 9)
          .element.kind,
      ==, STS_ELEMENT_FILE_OPERATION);
  g_assert_cmpint(sts_scene_pick(&self->scene, STS_HEADER_WIDTH + 300, lane_top(self, STS_LANE_CORE, 1) + 18)
                      .element.kind,
                  ==, STS_ELEMENT_NONE);

  StsElement next = sts_lane_step(self->capture, lane, stall, 1);
  g_assert_true(sts_element_equal(next, (StsElement){STS_ELEMENT_RUN, waiter, 1}));
  g_assert_true(sts_element_equal(sts_lane_step(self->capture, lane, next, -1), stall));
  g_assert_cmpint(sts_lane_step(self->capture, lane, next, 1).kind, ==, STS_ELEMENT_NONE);
}

/* Whatever the zoom, what is picked lies within reach of the pointer, and can be selected and painted. */
static void test_random_views(Picture *self, gconstpointer data) {
  g_autoptr(Schedule) schedule = schedule_new(3);
  g_autoptr(GRand) random = g_rand_new_with_seed(3);

  show(self, schedule->capture);
  for (int round = 0; round < 30; round++) {
    self->scene.view =
        sts_view_zoom(self->capture, sts_view_all(self->capture), 1 << round % 18, g_rand_double(random));
    self->scene.scroll = g_rand_int_range(random, 0, 100);
    for (int i = 0; i < 100; i++) {
      double x = g_rand_double_range(random, STS_HEADER_WIDTH, self->scene.width);
      StsPick pick = sts_scene_pick(&self->scene, x, g_rand_int_range(random, 0, HEIGHT));
      StsRange range = sts_element_range(self->capture, pick.element);
      if (pick.element.kind == STS_ELEMENT_NONE)
        continue;
      g_assert_cmpfloat(sts_scene_time_to_x(&self->scene, range.start - 1), <=, x + 4);
      g_assert_cmpfloat(sts_scene_time_to_x(&self->scene, range.end + 1), >=, x - 4);
      self->scene.selected = pick.element;
    }
    paint(self);
  }
}

static GBytes *paint_as_if(Picture *self, guint64 n_events) {
  self->capture->counts.events = n_events;
  paint(self);
  return g_bytes_new(cairo_image_surface_get_data(self->image),
                     (gsize)cairo_image_surface_get_stride(self->image) *
                         cairo_image_surface_get_height(self->image));
}

/* Only a large capture's lanes are painted side by side. */
static void test_threads(Picture *self, gconstpointer data) {
  g_autoptr(StsCapture) capture = sts_test_load("data/demo/frames.ftrace.txt.xz");

  g_setenv("STALLSCOPE_THREADS", "4", TRUE);
  show(self, capture);
  for (int zoom = 1; zoom <= 1000; zoom *= 10) {
    self->scene.view = sts_view_zoom(capture, sts_view_all(capture), zoom, 0.5);
    g_autoptr(GBytes) alone = paint_as_if(self, 1), together = paint_as_if(self, G_MAXUINT32);
    g_assert_true(g_bytes_equal(alone, together));
  }
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(Picture *, gconstpointer);
  } tests[] = {{"hatch", test_hatch},
               {"red-lines", test_red_lines},
               {"arrow", test_arrow},
               {"dimming", test_dimming},
               {"lone-spike", test_lone_spike},
               {"picking", test_picking},
               {"folded-devices", test_folded_devices},
               {"strip", test_strip},
               {"legend", test_legend},
               {"random-views", test_random_views},
               {"threads", test_threads}};

  sts_test_init(&argc, &argv);
  for (gsize i = 0; i < 2 * G_N_ELEMENTS(tests); i++) {
    g_autofree char *path =
        g_strdup_printf("/paint/%s/%s", tests[i / 2].name, i % 2 ? "dark-at-scale-2" : "light");
    g_test_add(path, Picture, GINT_TO_POINTER(1 + i % 2), set_up, tests[i / 2].run, tear_down);
  }
  g_test_add("/paint/last-sliver", Picture, GINT_TO_POINTER(1), set_up, test_last_sliver, tear_down);
  g_test_add("/paint/crowd", Picture, GINT_TO_POINTER(1), set_up, test_crowd, tear_down);
  g_test_add("/paint/quiet-idling", Picture, GINT_TO_POINTER(1), set_up, test_quiet_idling, tear_down);
  return g_test_run();
}
