/* The Overview, the Why card and tab, Show Path, copying as text, Waits and Compare. */
#include "sts-driver.h"
#include "sts-settings.h"
#include "sts-timeline-pair.h"
#include "sts-wait-graph-view.h"
#include "sts-why-panes.h"

#define CHAIN "tests/data/cases/chain.txt"
#define LOCK "tests/analysis/data/contended-lock.faulty.stallscope"
#define DEADLOCK "tests/analysis/data/deadlock-attach.6.1.stallscope.xz"
#define SLOW_LOCK "tests/analysis/data/frames-slow-lock.ftrace.txt.xz"
#define DEMO "data/demo/frames.ftrace.txt.xz"

static void test_card_and_path(void) {
  driver_point_at_lane("thread:Thread#1", 0, 3, "click 1");
  driver_expect_row("Thread#2 (1202) waits for the disk (/data/file1.txt*|4.900 ms");

  driver_click("Show Path");
  const StsLanes *lanes = driver_session()->lanes;
  g_assert_nonnull(lanes->path);
  g_assert_cmpuint(lanes->n_members[STS_GROUP_PATH], ==, 3);
  driver_click("Hide Path");
  g_assert_null(driver_session()->lanes->path);

  /* The path stays while the user follows it, and Escape takes it before the selection. */
  driver_click("Show Path");
  driver_click("Thread#2 (1202) waits for the disk*");
  g_assert_cmpuint(driver_session()->place.element.owner, ==,
                   sts_test_thread(driver_session()->capture, "Thread#2")->channel.index);
  g_assert_nonnull(driver_session()->lanes->path);
  driver_press("Escape");
  g_assert_null(driver_session()->lanes->path);
  g_assert_cmpint(driver_session()->place.element.kind, ==, STS_ELEMENT_STALL);
}

static void test_requests(void) {
  driver_point_at_lane("files:Thread#2", 0, 3, "click 1");
  driver_click("4.950 ms");
  g_assert_cmpint(driver_session()->place.element.kind, ==, STS_ELEMENT_DISK_REQUEST);
  driver_click_in_row("File operation|5.200 ms", "5.200 ms");
  g_assert_cmpint(driver_session()->place.element.kind, ==, STS_ELEMENT_FILE_OPERATION);
}

static void expect_copy(const char *pattern) {
  driver_press("ctrl+c");

  const char *text = driver_read_clipboard();
  if (!g_pattern_match_simple(pattern, text))
    g_error("Copied “%s”, and not “%s”", text, pattern);
}

static void test_tab(void) {
  driver_click("Why");
  driver_expect("Thread#1 (1201), *");
  driver_point_at_lane("thread:Thread#1", 0, 3, "click 1");
  driver_press("F9");
  driver_expect("Thread Stall · Thread#1 (1201), *");

  /* A row leads on, and leaves the tree as it is. */
  driver_click("Thread#2 (1202) runs");
  g_assert_cmpint(driver_session()->place.element.kind, ==, STS_ELEMENT_RUN);
  driver_expect("Thread Stall · Thread#1 (1201), *");
  expect_copy(
      "chain.txt, * ms – * ms\n*Thread#1 (1201) waits*\n 4.900 ms*└ Thread#2 (1202) waits for the disk*");
  driver_click("Root Causes");
  driver_expect("Thread#2 (1202) waits for the disk: /data/file1.txt, on 259:0");
  driver_point_at_lane("thread:Thread#3", 0, 3, "click 1");
  driver_expect("Thread#3 (1203) runs");

  /* Filters that are chosen later take over. */
  driver_click("Synchronization");
  driver_expect("The program’s threads, summed, *");
}

static void test_frame_from_statistics(void) {
  driver_click("Marker Statistics");
  driver_point_at("Frame", "click --repeat 2 --delay 20 1");
  driver_click("Why");
  driver_expect("Frame · AppMain (*");
}

static void open_on_small_screen(const char *capture) {
  g_settings_reset(sts_settings_get(), "table");
  g_settings_set_int(sts_settings_get(), "window-width", 1366);
  g_settings_set_int(sts_settings_get(), "window-height", 768);
  driver_reopen(sts_test_path(capture));
}

static void test_one_click(void) {
  open_on_small_screen(LOCK);
  const StsSession *session = driver_session();
  driver_expect("planted (133), 0 ms – *");
  driver_expect("Without it, *");

  driver_click("Contended lock");
  StsElement worst = session->place.element;
  StsRange range = sts_element_range(session->capture, worst);
  g_assert_cmpint(worst.kind, ==, STS_ELEMENT_STALL);
  g_assert_true(sts_element_equal(session->lanes->path->subject, worst));
  g_assert_cmpint(sts_range_overlap(session->place.view, range), ==, sts_range_length(range));
  g_assert_cmpint(sts_range_length(session->place.view), <, 2 * sts_range_length(range));
  expect_copy("contended-lock.faulty.stallscope, * ms – * ms\nContended lock: *\nThread Stall\n*\nWhy\n*└ *");

  /* All of the card is in sight. */
  graphene_rect_t card;
  g_assert_true(gtk_widget_compute_bounds(driver_find("StsWhyCard"), GTK_WIDGET(window), &card));
  g_assert_cmpfloat(card.origin.y + card.size.height, <, (float)gtk_widget_get_height(GTK_WIDGET(window)));

  driver_press("alt+Home");
  g_assert_null(session->lanes->path);
  g_assert_true(sts_range_equal(session->place.view, sts_view_all(session->capture)));
  expect_copy("contended-lock.faulty.stallscope, 0 ms – *\nContended lock: *sooner.\n");
  driver_press("Return");
  g_assert_true(sts_element_equal(session->place.element, worst));
  driver_press("ctrl+c");
  driver_expect("Copied as text"); /* which takes no Escape */
  driver_press("Escape Escape");
  driver_expect("Contended lock");
}

static void test_findings_of_range(void) {
  StsTime start = driver_session()->capture->range.start;
  g_autofree char *csv = NULL;

  driver_click_tooltip("Export the Findings as CSV…");
  g_assert_true(g_file_get_contents(driver_save_as("Export as CSV", "findings.csv"), &csv, NULL, NULL));
  g_assert_nonnull(strstr(csv, "\ncontended-lock,"));

  sts_session_choose_range(driver_session(), (StsRange){start, start + STS_MILLISECOND});
  driver_expect("Findings in 0*");
  driver_expect("No findings*");
  driver_click("Range 0*");
  driver_expect("Contended lock");
}

static void test_slowest_and_program(void) {
  const StsSession *session = driver_session();
  const StsSeries *series = session->series;

  driver_expect("* of 40 frames * slow");
  driver_expect("In the span WaitForTexture, AppMain (144) waits");
  driver_point_at("Findings", "click --repeat 12 --delay 1 5");
  driver_expect("Where in the code threads wait");
  driver_click("For * ms, AppMain*");
  g_assert_cmpuint(sts_series_find(series, session->place.element), ==,
                   sts_series_find_longest(series, 0, series->n_instances));
  g_assert_nonnull(session->lanes->path);

  driver_click("Overview");
  driver_click("What Sets Them Apart");
  driver_expect("*Frame*slow*usual*");

  driver_point_at("Slowest Frames", "click --repeat 12 --delay 1 4");
  driver_point_in(driver_find("StsProgramPicker"), 20, 10, "click 1");
  driver_click("hog *");
  g_assert_cmpstr(sts_capture_process(session->capture, session->lanes->target)->name, ==, "hog [x]: 1-2");
  driver_expect_gone("* of 40 frames * slow");
}

static void test_samples(void) {
  driver_click("Show Samples");
  g_assert_cmpint(driver_session()->place.element.kind, ==, STS_ELEMENT_MARKER);
  driver_expect("collect_garbage");
}

static void test_outliers(void) {
  const char *scope = "Tasks of planted (329) in run_frames: 4 slow*";

  driver_click("Why");
  driver_click("Outliers");
  driver_expect(scope);
  /* Going to an instance leaves the table as it is. */
  driver_point_at("planted (329) runs compute", "click --repeat 2 1");
  g_assert_cmpint(driver_session()->place.element.kind, ==, STS_ELEMENT_TASK);
  driver_expect_row("Loop|run_frames");
  driver_expect(scope);
}

static void test_waits_table(void) {
  const StsSession *session = driver_session();

  driver_press("alt+7");
  driver_expect("Σ 315.9 ms lost, summed over 2 threads");
  driver_click_in_row("*|Lock|138.7 ms|35|8.688 ms|planted (133)|Probably: planted (134)", "Lock");
  StsElement worst = session->place.element;
  const StsThread *waiter = sts_capture_thread(session->capture, worst.owner);
  StsResourceId lock = sts_runs_get_wait(session->capture, &waiter->runs, worst.row).resource;
  g_assert_cmpint(sts_range_length(sts_thread_waiting(waiter, worst.row)) / 10000, ==, 868);

  driver_click("Pin as Lane");
  g_assert_true(sts_session_is_resource_pinned(driver_session(), lock));
  driver_click("Unpin Lane");
  g_assert_false(sts_session_is_resource_pinned(driver_session(), lock));
  driver_press("alt+7 Return");
  g_assert_true(sts_filter_has(session->place.filter, STS_FACET_RESOURCE, lock));
  driver_expect_gone("Condition");
}

static void test_wait_graph(void) {
  const StsSession *session = driver_session();

  driver_press("alt+7");
  driver_click("Graph");
  StsWaitGraphView *view = STS_WAIT_GRAPH_VIEW(driver_find_in(GTK_WIDGET(window), STS_TYPE_WAIT_GRAPH_VIEW));
  StsBox first = sts_wait_graph_view_get_picture(view)->boxes[0];
  driver_point_in(driver_find("diagram"), first.left + 20, first.top + 10, "click 1");
  g_assert_cmpuint(session->place.element.owner, ==,
                   sts_test_thread(session->capture, "debit")->channel.index);

  driver_press("Right ctrl+c");
  g_assert_true(g_str_has_prefix(driver_read_clipboard(), "b (Lock) is held by credit (146)\nLost: 3.497 s"));
  driver_press("Right Return");
  g_assert_true(sts_filter_has(session->place.filter, STS_FACET_THREAD,
                               sts_test_thread(session->capture, "credit")->channel.index));
  g_assert_cmpuint(sts_wait_graph_view_get_picture(view)->graph->n_nodes, ==, 3);
}

static void test_room_for_graph(void) {
  driver_press("alt+7");
  GtkWidget *pane = driver_find("StsWaitsPane");
  gtk_paned_set_position(GTK_PANED(gtk_widget_get_ancestor(pane, GTK_TYPE_PANED)), G_MAXINT16);
  driver_settle();
  int table_height = gtk_widget_get_height(pane);
  driver_click("Graph");
  driver_settle();
  g_assert_cmpint(gtk_widget_get_height(pane), >, table_height);
  driver_click("Table");
  driver_settle();
  g_assert_cmpint(gtk_widget_get_height(pane), ==, table_height);
  g_settings_reset(sts_settings_get(), "tables-height");
}

static StsTimelinePair *get_pair(void) {
  return STS_TIMELINE_PAIR(driver_find_in(GTK_WIDGET(window), STS_TYPE_TIMELINE_PAIR));
}

static StsPairing *compare_with(const char *path) {
  driver_press("alt+8");
  driver_expect("Open a second capture*");
  sts_timeline_pair_open(get_pair(), path);
  driver_settle();
  return sts_timeline_pair_get_pairing(get_pair());
}

/* The two views are as long, and have their anchors at the same place. */
static void check_aligned(const StsPairing *pairing) {
  StsRange own = pairing->sessions[STS_OWN]->place.view, other = pairing->sessions[STS_OTHER]->place.view;

  g_assert_cmpint(sts_range_length(own), ==, sts_range_length(other));
  g_assert_cmpint(sts_pairing_get_anchor_time(pairing, STS_OWN) - own.start, ==,
                  sts_pairing_get_anchor_time(pairing, STS_OTHER) - other.start);
}

static void test_compare(void) {
  const StsPairing *pairing = compare_with(sts_test_path(SLOW_LOCK));
  const StsSession *own = driver_session(), *other = pairing->sessions[STS_OTHER];

  driver_expect_row("Before|frames.ftrace.txt.xz|Frame*");
  driver_expect("*Σ adds up the time of several threads");
  driver_click("Causes");
  driver_press("Down Return");
  driver_click("UpdatePlayerArmor");
  driver_press("Return");
  driver_expect_row("Worker 1 runs RebuildInventory|56.78 ms|331.2 ms|+274.5 ms*");
  driver_click("Swap");
  driver_expect_row("Worker 1 runs RebuildInventory|331.2 ms|56.78 ms|−274.5 ms*");
  driver_click("Worker 1 runs RebuildInventory");
  StsThreadId own_worker = sts_test_thread(own->capture, "Worker 1")->channel.index;
  StsThreadId other_worker = sts_test_thread(other->capture, "Worker 1")->channel.index;
  g_assert_cmpuint(own->place.element.owner, ==, own_worker);
  g_assert_cmpuint(other->place.element.owner, ==, other_worker);
  g_assert_cmpuint(own->lanes->hues[own_worker], ==, other->lanes->hues[other_worker]);
  check_aligned(pairing);

  driver_click_tooltip("Stop Comparing");
  driver_expect("Open a second capture*");
}

static void test_aligning(void) {
  const StsPairing *pairing = compare_with(sts_test_path(SLOW_LOCK));
  StsSession *own = driver_session(), *other = pairing->sessions[STS_OTHER];
  const StsSharedSeries *frames = sts_pairing_get_series(pairing);

  driver_click_in_row("After|frames-slow-lock*", "Typical");
  g_assert_cmpuint(sts_pairing_get_instance(pairing, STS_OTHER), ==, frames->typical[STS_OTHER]);
  driver_click("Only the Aligned");
  driver_expect("Ranges of *");

  /* The first frame against a late one leaves the lower view partly outside its capture. */
  sts_session_go_to(other, sts_shared_series_get(frames, STS_OTHER, 0)->element);
  driver_settle();
  g_assert_cmpuint(sts_pairing_get_instance(pairing, STS_OTHER), ==, 0);
  g_assert_true(sts_pairing_covers_anchors(pairing));
  driver_press("alt+8 shift+F6 shift+F6 F6");
  g_assert_nonnull(gtk_widget_get_focus_child(GTK_WIDGET(sts_timeline_pair_get_other(get_pair()))));
  driver_press("w d");
  check_aligned(pairing);
  driver_press("ctrl+0");
  g_assert_true(sts_range_equal(other->place.view, sts_view_all(other->capture)));
  check_aligned(pairing);

  StsTime anchor = sts_pairing_get_anchor_time(pairing, STS_OWN);
  sts_session_choose_range(own, (StsRange){anchor + STS_MILLISECOND, anchor + 3 * STS_MILLISECOND});
  driver_expect("Ranges of 2.000 ms and 2.000 ms*");
  g_assert_cmpint(other->place.filter->range.start, ==,
                  sts_pairing_get_anchor_time(pairing, STS_OTHER) + STS_MILLISECOND);
}

/* A range can lie wholly outside the other capture. */
static void test_compare_unlike(void) {
  const StsPairing *pairing = compare_with(sts_test_path(CHAIN));
  StsTime start = driver_session()->capture->range.start;

  driver_expect_row("After|chain.txt|Aligned at its start*");
  sts_session_choose_range(driver_session(), (StsRange){start + STS_SECOND, start + 2 * STS_SECOND});
  driver_press("f");
  driver_expect("Ranges of 1.000 s and 0 ns*");
  check_aligned(pairing);
  driver_press("alt+8 Down");
  check_aligned(pairing);
}

static void test_compare_with_junk(void) {
  g_assert_null(compare_with(sts_test_path("LICENSE")));
  driver_expect("Could not open “LICENSE” to compare with: *");
}

int main(int argc, char **argv) {
  sts_test_init(&argc, &argv);
  driver_add("/why/card-and-path", CHAIN, test_card_and_path);
  driver_add("/why/requests", CHAIN, test_requests);
  driver_add("/why/tab", CHAIN, test_tab);
  driver_add("/why/frame-from-statistics", DEMO, test_frame_from_statistics);
  driver_add("/overview/one-click", NULL, test_one_click);
  driver_add("/overview/findings-of-range", LOCK, test_findings_of_range);
  driver_add("/overview/slowest-and-program", DEMO, test_slowest_and_program);
  driver_add("/overview/samples", "tests/analysis/data/slow-execution.faulty.stallscope", test_samples);
  driver_add("/why/outliers", "tests/analysis/data/slow-execution.faulty.stallscope", test_outliers);
  driver_add("/waits/table", LOCK, test_waits_table);
  driver_add("/waits/graph", DEADLOCK, test_wait_graph);
  driver_add("/waits/room-for-graph", "tests/analysis/data/nginx-slow-backend.6.12.stallscope.xz",
             test_room_for_graph);
  driver_add("/compare/tables", DEMO, test_compare);
  driver_add("/compare/aligning", DEMO, test_aligning);
  driver_add("/compare/unlike", DEMO, test_compare_unlike);
  driver_add("/compare/junk", CHAIN, test_compare_with_junk);
  return driver_run();
}
