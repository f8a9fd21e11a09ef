/* Measures loading, memory, queries and painting on one capture. Times are medians, and are compared with a
 * peer, or with the load, in the same run.
 *
 *   bench CAPTURE [PEER]
 *
 * PEER is a shell command, which has the capture as its input and the capture's path in $CAPTURE. */
#include <malloc.h>
#include <stdio.h>

#include "sts-call-tree.h"
#include "sts-findings.h"
#include "sts-list.h"
#include "sts-loader.h"
#include "sts-order.h"
#include "sts-paint.h"
#include "sts-shares.h"
#include "sts-summary.h"
#include "sts-thread-summary.h"
#include "sts-why.h"

enum { N_RUNS = 5, WIDTH = 1920, HEIGHT = 1080 };

static StsTime now(void) {
  return g_get_monotonic_time() * STS_MICROSECOND;
}

static double in_ms(StsTime time) {
  return (double)time / STS_MILLISECOND;
}

#define MEDIAN(result, statement) \
  G_STMT_START { \
    StsTime times[N_RUNS]; \
    for (guint run = 0; run < N_RUNS; run++) { \
      StsTime began = now(); \
      statement; \
      times[run] = now() - began; \
    } \
    (result) = sts_percentile(times, N_RUNS, 50); \
  } \
  G_STMT_END

static gsize measure_heap(void) {
  struct mallinfo2 heap = mallinfo2();

  return heap.uordblks + heap.hblkhd;
}

static void note_peak(double fraction, gpointer data) {
  gsize *peak = data, heap = measure_heap();

  *peak = MAX(*peak, heap);
}

static StsCapture *load(const char *path, gsize *peak) {
  g_autoptr(GError) error = NULL;
  StsCapture *capture =
      sts_load(&(StsLoadOptions){.path = path, .progress = peak ? note_peak : NULL, .progress_data = peak},
               NULL, &error);

  if (!capture)
    g_error("%s: %s", path, error->message);
  return capture;
}

/* Its output goes through a pipe, since grep would stop at the first match if it went to /dev/null. */
static void run_peer(const char *peer, const char *path) {
  g_autofree char *line = g_strdup_printf("set -o pipefail; %s < \"$CAPTURE\" | cat > /dev/null", peer);
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);

  g_subprocess_launcher_setenv(launcher, "CAPTURE", path, TRUE);
  g_autoptr(GSubprocess) shell = g_subprocess_launcher_spawn(launcher, NULL, "bash", "-c", line, NULL);
  if (!shell || !g_subprocess_wait_check(shell, NULL, NULL))
    g_error("The peer failed: %s", peer);
}

/* In turn, so that a busy machine slows both alike. */
static StsTime bench_load(const char *path, const char *peer) {
  StsTime ours[N_RUNS], theirs[N_RUNS];

  for (guint run = 0; run < N_RUNS; run++) {
    StsTime began = now();
    run_peer(peer, path);
    theirs[run] = now() - began;
    began = now();
    StsCapture *capture = load(path, NULL);
    ours[run] = now() - began;
    g_object_unref(capture);
  }
  StsTime time = sts_percentile(ours, N_RUNS, 50), peer_time = sts_percentile(theirs, N_RUNS, 50);
  printf("load %.0f ms; %s %.0f ms; ratio %.2f\n", in_ms(time), peer, in_ms(peer_time),
         (double)time / (double)peer_time);
  return time;
}

static void report(const char *work, StsTime time, StsTime load_time) {
  printf("%-58s %6.1f ms  %.2f of the load\n", work, in_ms(time), (double)time / (double)load_time);
}

/* What the window computes for every change of a filter: the selection, and each facet's list. */
static void change_filter(StsCapture *capture, const StsFilter *filter) {
  g_autoptr(StsSelection) selection = sts_selection_new(capture, filter);

  sts_shares_unref(sts_shares_new(selection, STS_ALL_FACETS, NULL));
}

/* Each facet's two largest values, and then the costliest chain: filters that keep nearly every stall. */
static void bench_filters(StsSelection *everything, StsTime load_time) {
  StsCapture *capture = everything->capture;
  g_autoptr(StsShares) shares = sts_shares_new(everything, STS_ALL_FACETS, NULL);
  g_autoptr(StsFilter) chain = sts_filter_new();
  StsTime time;

  MEDIAN(time, change_filter(capture, chain));
  report("no filter", time, load_time);
  for (StsFacet facet = 0; facet < STS_N_FACETS; facet++) {
    g_autoptr(StsFilter) filter = sts_filter_new();
    g_autofree char *work = g_strconcat("filter by ", sts_facets[facet].name, NULL);

    for (guint i = 0; i < MIN(shares->lists[facet]->len, 2); i++)
      sts_filter_add(filter, facet, g_array_index(shares->lists[facet], StsShare, i).value);
    if (!filter->values[facet])
      continue;
    MEDIAN(time, change_filter(capture, filter));
    report(work, time, load_time);
    if (STS_FACET_BIT(facet) & STS_STALL_FACETS)
      for (guint i = 0; i < shares->lists[facet]->len; i++)
        sts_filter_add(chain, facet, g_array_index(shares->lists[facet], StsShare, i).value);
  }
  MEDIAN(time, change_filter(capture, chain));
  report("filter by every category, reason and readier at once", time, load_time);
}

static void bench_tables(StsSelection *everything, StsItemType type, const char *grouping,
                         StsTime load_time) {
  g_autoptr(StsSheet) list = sts_list_new(everything, type, NULL);
  g_auto(GStrv) names = g_strsplit(grouping, ",", 2);
  const StsField *dimensions[] = {sts_fields_find_dimension(type, names[0]),
                                  sts_fields_find_dimension(type, names[1])};
  g_autoptr(GString) work = g_string_new(NULL);
  StsTime time, slowest = 0;

  MEDIAN(time, sts_sheet_unref(sts_list_new(everything, type, NULL)));
  g_string_printf(work, "list %u %s", list->n_rows, sts_item_types[type].name);
  report(work->str, time, load_time);
  for (guint column = 0; column < list->columns->len; column++) {
    if (!sts_sheet_column(list, column)->label)
      continue;
    MEDIAN(time, sts_sheet_unref(sts_sheet_sort(list, column, TRUE)));
    if (time > slowest)
      g_string_printf(work, "  its slowest sort, by %s", sts_sheet_column(list, column)->label);
    slowest = MAX(slowest, time);
  }
  report(work->str, slowest, load_time);
  MEDIAN(time,
         sts_summary_unref(sts_summary_new(everything, type, dimensions, G_N_ELEMENTS(dimensions), NULL)));
  g_string_printf(work, "  its summary by %s", grouping);
  report(work->str, time, load_time);
}

static void bench_why(StsSelection *everything, StsTime load_time) {
  StsCapture *capture = everything->capture;
  StsTime time, slowest = 0;

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    MEDIAN(time, sts_sheet_unref(sts_why_explain_range(capture, id, capture->range, NULL)));
    slowest = MAX(slowest, time);
  }
  report("why, over the whole life of the slowest thread", slowest, load_time);
  MEDIAN(time, sts_sheet_unref(sts_why_explain(everything, NULL)));
  report("why, over all threads", time, load_time);
  MEDIAN(time, sts_sheet_unref(sts_findings_new(everything, capture->target, NULL)));
  report("findings", time, load_time);
}

static void bench_queries(StsCapture *capture, StsTime load_time) {
  g_autoptr(StsFilter) filter = sts_filter_new();
  g_autoptr(StsSelection) everything = sts_selection_new(capture, filter);
  StsTime time;

  bench_filters(everything, load_time);
  bench_tables(everything, STS_ITEMS_SWITCHES, "to-thread,to-stack", load_time);
  bench_tables(everything, STS_ITEMS_STALLS, "thread,type", load_time);
  MEDIAN(time, sts_call_tree_unref(sts_call_tree_new(everything, (StsTreeOptions){STS_TREE_STALLS}, NULL)));
  report("call tree", time, load_time);
  MEDIAN(time, sts_sheet_unref(sts_thread_summary_new(everything, NULL)));
  report("thread summary", time, load_time);
  bench_why(everything, load_time);
}

/* Pans a little each time, as a user would, so that not every label is cached. */
static void paint(StsScene *scene, StsCanvas *canvas, cairo_surface_t *image) {
  scene->view = sts_view_pan(scene->lanes->capture, scene->view, 0.01);
  sts_canvas_begin(canvas, image, sts_palette_get(FALSE), 1);
  sts_paint(scene, canvas);
  sts_canvas_end(canvas);
}

/* Every page of the unfolded lanes, at every third halving of the view, at three places. */
static void bench_painting(StsCapture *capture) {
  g_autoptr(StsLayout) layout = sts_layout_new();
  g_autoptr(StsLanes) lanes =
      sts_lanes_new(capture, layout, &(StsLaneOptions){capture->target, .revealed = STS_NO_LANE_ID});
  g_autoptr(StsCanvas) canvas = sts_canvas_new("Cantarell");
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(StsTime));
  g_autofree StsOverview *overview = sts_overview_new(capture, capture->target);
  cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  StsScene scene = {lanes,
                    overview,
                    WIDTH,
                    HEIGHT,
                    .toggles = STS_DEFAULT_TOGGLES,
                    .range = STS_ALL_TIME,
                    .focused = STS_NO_LANE_ID};
  StsTime time, slowest = 0, slowest_view = 0;

  for (scene.scroll = 0; scene.scroll < MIN(lanes->height, 5 * HEIGHT); scene.scroll += HEIGHT) {
    for (StsTime zoom = 1; sts_range_length(capture->range) / zoom >= STS_SHORTEST_VIEW; zoom *= 8) {
      for (int quarter = 1; quarter <= 3; quarter++) {
        scene.view = sts_view_zoom(capture, sts_view_all(capture), (double)zoom, quarter / 4.0);
        MEDIAN(time, paint(&scene, canvas, image));
        g_array_append_val(all, time);
        slowest_view = time > slowest ? sts_range_length(scene.view) : slowest_view;
        slowest = MAX(slowest, time);
      }
    }
  }
  g_autofree char *length = sts_format_duration(slowest_view);
  printf("paint %d×%d: median %.1f ms over %u views; slowest %.1f ms, showing %s\n", WIDTH, HEIGHT,
         in_ms(sts_percentile((StsTime *)all->data, all->len, 50)), all->len, in_ms(slowest), length);
  cairo_surface_destroy(image);
}

int main(int argc, char **argv) {
  if (argc < 2 || argc > 3) {
    g_printerr("Usage: bench CAPTURE [PEER]\n");
    return 2;
  }
  StsTime load_time = bench_load(argv[1], argc > 2 ? argv[2] : "grep -c sched_switch");
  gsize before = measure_heap(), peak = 0;
  g_autoptr(StsCapture) capture = load(argv[1], &peak);
  double n_events = (double)capture->counts.events;

  note_peak(1, &peak);
  printf("%.0f events; heap %.1f bytes an event, and %.1f at the highest seen while reading\n", n_events,
         (double)(measure_heap() - before) / n_events, (double)(peak - before) / n_events);
  if (sts_capture_has_scheduling(capture))
    bench_queries(capture, load_time);
  bench_painting(capture);
  return 0;
}
