/* The order of the lanes, and the saved layout. */
#include "sts-first-view.h"
#include "sts-lanes.h"
#include "sts-test.h"

#define CHAIN "tests/data/cases/chain.txt"

static StsLanes *lay_out(StsCapture *capture, const StsLayout *layout, const char *find) {
  return sts_lanes_new(
      capture, layout,
      &(StsLaneOptions){capture->target,
                        STS_DEFAULT_FOLDED & ~(1U << STS_GROUP_DISKS | 1U << STS_GROUP_CORES), find,
                        STS_ALL_TIME, STS_NO_LANE_ID});
}

static void assert_lanes(StsCapture *capture, const StsLayout *layout, const char *find, const char *want) {
  g_autoptr(StsLanes) lanes = lay_out(capture, layout, find);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < lanes->lanes->len; i++) {
    g_autofree char *label = sts_lanes_label(lanes, sts_lanes_get(lanes, i)->id);
    g_string_append_printf(text, "%s%s", i > 0 ? "|" : "", label);
  }
  g_assert_cmpstr(text->str, ==, want);
}

static void test_order(void) {
  g_autoptr(StsCapture) capture = sts_test_load(CHAIN);
  g_autoptr(StsLayout) layout = sts_layout_new();
  g_autoptr(StsLanes) lanes = lay_out(capture, layout, NULL);
  StsLaneId last = {STS_LANE_THREAD, sts_test_thread(capture, "Thread#3")->channel.index};

  assert_lanes(
      capture, layout, NULL,
      "Thread#1 (1201)|Thread#1|trace_marker|Thread#2|Files|Thread#3|Disks|259:0 Read|Cores|Core 0|Core 1");
  assert_lanes(capture, layout, "THREAD#2", "Thread#1 (1201)|Thread#2|Files|Disks|Cores");
  g_assert_false(sts_lanes_move(lanes, layout, last, 1));
  g_assert_true(sts_lanes_move(lanes, layout, last, -1));
  assert_lanes(capture, layout, "thread",
               "Thread#1 (1201)|Thread#1|trace_marker|Thread#3|Thread#2|Files|Disks|Cores");
}

static void test_program(void) {
  g_autoptr(StsCapture) capture = sts_test_load_text(
      "timeout-10 (10) [000] d..2. 1.000000: task_newtask: pid=11 comm=game clone_flags=1200000 oom_score_adj=0\n"
      "game-11 (11) [000] d..2. 1.001000: task_newtask: pid=12 comm=tool clone_flags=1200000 oom_score_adj=0\n"
      "noise-5 (5) [000] d..2. 1.002000: task_newtask: pid=13 comm=other clone_flags=1200000 oom_score_adj=0\n");
  g_autoptr(StsLayout) layout = sts_layout_new();

  capture->target = sts_test_thread(capture, "timeout")->process;
  assert_lanes(capture, layout, NULL, "game (11)|3 empty lanes|Other processes · 2 threads");
  assert_lanes(capture, layout, "m", "game (11)|3 empty lanes|game|timeout|Other processes");
}

static void test_too_high(void) {
  enum { N_TRACKS = 300000, DEPTH = 48 };
  g_autoptr(StsCapture) capture = sts_test_load(CHAIN);
  g_autoptr(StsLayout) layout = sts_layout_new();
  g_autoptr(StsLanes) before = lay_out(capture, layout, NULL);
  StsThreadId thread = sts_test_thread(capture, "Thread#1")->channel.index;

  for (guint i = 0; i < N_TRACKS; i++) {
    StsTrack *track = sts_capture_add_track(capture, STS_CHANNEL_MARKER, "deep");
    track->items.n_levels = DEPTH;
    sts_row_index_add(&sts_capture_thread(capture, thread)->marker_tracks, track->channel.index);
  }
  g_autoptr(StsLanes) lanes = lay_out(capture, layout, NULL);
  g_assert_cmpuint(before->n_cut, ==, 0);
  g_assert_cmpuint(lanes->n_cut, >, 0);
  g_assert_cmpuint(lanes->lanes->len + lanes->n_cut, ==, before->lanes->len + N_TRACKS);
  g_assert_cmpint(lanes->height, <, G_MAXINT / 4);
}

static void test_blank_threads_fold(void) {
  g_autoptr(StsCapture) capture =
      sts_test_load_text("1    10.000000 getpid() = 1 <0.000010>\n"
                         "2    10.000100 getpid() = 1 <0.000010>\n"
                         "3    10.000200 read(3</data/a>, \"x\", 1) = 1 <0.000010>\n");
  g_autoptr(StsLayout) layout = sts_layout_new();
  g_autoptr(StsLanes) lanes = lay_out(capture, layout, NULL);
  g_autoptr(GString) tids = g_string_new(NULL);

  for (guint i = 0; i < lanes->lanes->len; i++)
    if (sts_lanes_get(lanes, i)->id.kind == STS_LANE_THREAD)
      g_string_append_printf(tids, "%d", sts_capture_thread(capture, sts_lanes_get(lanes, i)->id.index)->tid);
  g_assert_cmpstr(tids->str, ==, "3");
}

static void add_run(GString *text, const char *name, int tid, double start, double end, char state) {
  g_string_append_printf(
      text,
      "i-0 (-) [000] d..2. %.6f: sched_switch: prev_comm=i prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=%s next_pid=%d next_prio=120\n"
      "%s-%d (10) [000] d..2. %.6f: sched_switch: prev_comm=%s prev_pid=%d prev_prio=120 prev_state=%c ==> next_comm=i next_pid=0 next_prio=120\n",
      start, name, tid, name, tid, end, name, tid, state);
}

/* The main thread leads though it idles, and one that is held up is as busy as one that runs. */
static void test_busy_first(void) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(StsLayout) layout = sts_layout_new();

  add_run(text, "main", 10, 1, 1.0001, 'S');
  add_run(text, "idler", 11, 1.001, 1.0011, 'S');
  add_run(text, "sleeper", 12, 1.002, 1.0021, 'S');
  add_run(text, "light", 13, 1.01, 1.03, 'S');
  add_run(text, "victim", 14, 1.04, 1.0401, 'R');
  add_run(text, "busy", 15, 1.1, 2, 'S');
  g_string_replace(text, "(-)", "(-------)", 0);
  g_autoptr(StsCapture) capture = sts_test_load_text(text->str);
  assert_lanes(capture, layout, NULL, "main (10)|main|victim|busy|light|2 idle threads|Cores|Core 0");

  StsLaneId idler = {STS_LANE_THREAD, sts_test_thread(capture, "idler")->channel.index};
  g_autoptr(StsLanes) folded =
      sts_lanes_new(capture, layout,
                    &(StsLaneOptions){capture->target, 1U << STS_GROUP_TARGET, .revealed = STS_NO_LANE_ID});
  g_assert_cmpint(sts_lanes_find_nearest(folded, idler)->group, ==, STS_GROUP_TARGET);
  g_autoptr(StsLanes) revealing = sts_lanes_new(
      capture, layout, &(StsLaneOptions){capture->target, STS_DEFAULT_FOLDED, .revealed = idler});
  g_assert_cmpint(sts_lanes_find(revealing, idler)->group, ==, STS_GROUP_IDLE);
}

static StsRange find_first_view(const char *first_event) {
  g_autoptr(GString) text = g_string_new("[");

  g_string_append(text, first_event);
  for (int i = 0; i < 400; i++)
    g_string_append_printf(text, ",{\"ph\":\"X\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":5}",
                           36000 + 10 * i);
  g_string_append(text, "]");
  g_autoptr(StsCapture) capture = sts_test_load_text(text->str);
  return sts_find_first_view(capture, capture->target).range;
}

static void test_first_view(void) {
  StsRange view = find_first_view("{\"ph\":\"X\",\"name\":\"stray\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":5}");

  g_assert_true(view.start > 34000 * STS_MICROSECOND && view.start <= 36000 * STS_MICROSECOND);
  g_assert_cmpint(view.end, ==, 39995 * STS_MICROSECOND);
  view = find_first_view("{\"ph\":\"X\",\"name\":\"long\",\"pid\":1,\"tid\":1,\"ts\":0,\"dur\":39000}");
  g_assert_cmpint(view.start, ==, 0);
}

static void test_version_1(void) {
  g_autoptr(StsCapture) capture = sts_test_load(CHAIN);
  g_autoptr(GBytes) file = sts_test_read("tests/data/layout-version-1.json");
  g_autoptr(StsLayout) read =
      sts_layout_from_json(g_bytes_get_data(file, NULL), (gssize)g_bytes_get_size(file), NULL);
  g_autofree char *text = sts_layout_to_json(read);
  g_autoptr(StsLayout) layout = sts_layout_from_json(text, -1, NULL);
  StsLaneSettings want = {
      .rank = 2, .on = STS_TOGGLE_SWITCHES | STS_TOGGLE_BOLD_SWITCHES, .off = STS_TOGGLE_SHADE};
  StsLaneSettings got = sts_layout_get(layout, "thread:Thread#1");

  g_assert_cmpmem(&got, sizeof got, &want, sizeof want);
  assert_lanes(
      capture, layout, NULL,
      "Pinned|Thread#3|Thread#1 (1201) · 1 lane hidden|Thread#2|Thread#1|trace_marker|Disks|259:0 Read|Cores · 1 lane hidden|Core 0");
}

static void test_damaged_layouts(void) {
  static const char *const texts[] = {"",
                                      "[]",
                                      "{\"version\": 1",
                                      "{\"lanes\": {}}",
                                      "{\"version\": 2, \"lanes\": {}}",
                                      "{\"version\": 1, \"lanes\": []}",
                                      "{\"version\": 1, \"lanes\": {\"a\": null}}",
                                      "{\"version\": 1, \"lanes\": {\"a\": {\"hidden\": 1}}}",
                                      "{\"version\": 1, \"lanes\": {\"a\": {\"rank\": -1}}}",
                                      "{\"version\": 1, \"lanes\": {\"a\": {\"colour\": true}}}",
                                      "{\"version\": 1, \"sort-by\": \"size\", \"lanes\": {}}"};

  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(sts_layout_from_json(texts[i], -1, &error));
    g_assert_nonnull(error);
  }
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  g_test_add_func("/lanes/order", test_order);
  g_test_add_func("/lanes/program", test_program);
  g_test_add_func("/lanes/busy-first", test_busy_first);
  g_test_add_func("/lanes/first-view", test_first_view);
  g_test_add_func("/lanes/too-high", test_too_high);
  g_test_add_func("/lanes/blank-threads-fold", test_blank_threads_fold);
  g_test_add_func("/lanes/layout-version-1", test_version_1);
  g_test_add_func("/lanes/damaged-layouts", test_damaged_layouts);
  return g_test_run();
}
