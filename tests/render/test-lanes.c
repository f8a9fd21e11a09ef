/* The order of the lanes, and the saved layout. */
#include "sts-lanes.h"
#include "sts-test.h"

#define CHAIN "tests/data/cases/chain.txt"

static StsLanes *lay_out(StsCapture *capture, const StsLayout *layout, const char *find) {
  return sts_lanes_new(
      capture, layout,
      &(StsLaneOptions){capture->target, STS_DEFAULT_FOLDED, find, STS_ALL_TIME, STS_NO_LANE_ID});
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
      "Disks|259:0 Read|Cores|Core 0|Core 1|Thread#1 (1201)|Thread#1|trace_marker|Thread#2|Files|Thread#3");
  assert_lanes(capture, layout, "THREAD#2", "Disks|Cores|Thread#1 (1201)|Thread#2|Files");
  g_assert_false(sts_lanes_move(lanes, layout, last, 1));
  g_assert_true(sts_lanes_move(lanes, layout, last, -1));
  assert_lanes(capture, layout, "thread",
               "Disks|Cores|Thread#1 (1201)|Thread#1|trace_marker|Thread#3|Thread#2|Files");
}

static void test_program(void) {
  g_autoptr(StsCapture) capture = sts_test_load_text(
      "timeout-10 (10) [000] d..2. 1.000000: task_newtask: pid=11 comm=game clone_flags=1200000 oom_score_adj=0\n"
      "game-11 (11) [000] d..2. 1.001000: task_newtask: pid=12 comm=tool clone_flags=1200000 oom_score_adj=0\n"
      "noise-5 (5) [000] d..2. 1.002000: task_newtask: pid=13 comm=other clone_flags=1200000 oom_score_adj=0\n");
  g_autoptr(StsLayout) layout = sts_layout_new();

  capture->target = sts_test_thread(capture, "timeout")->process;
  assert_lanes(capture, layout, NULL, "game (11)|game|tool|timeout|Other processes · 2 threads");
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

static void test_blank_threads_last(void) {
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
  g_assert_true(g_str_has_suffix(tids->str, "2") && strchr(tids->str, '3'));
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
      "Pinned|Thread#3|Disks|259:0 Read|Cores · 1 lane hidden|Core 0|Thread#1 (1201) · 1 lane hidden|Thread#2|Thread#1|trace_marker");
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
  g_test_add_func("/lanes/too-high", test_too_high);
  g_test_add_func("/lanes/blank-threads-last", test_blank_threads_last);
  g_test_add_func("/lanes/layout-version-1", test_version_1);
  g_test_add_func("/lanes/damaged-layouts", test_damaged_layouts);
  return g_test_run();
}
