/* Times what must keep up with a user: the first picture, painting, picking and the totals of a range.
 *
 *   bench-views CAPTURE… */
#include <glib/gstdio.h>
#include <stdio.h>

#include "sts-details.h"
#include "sts-facet-totals.h"
#include "sts-paint.h"
#include "sts-pick.h"
#include "sts-preview.h"
#include "sts-stopwatch.h"

enum { N_RUNS = 5, WIDTH = 1920, HEIGHT = 1080, N_PAGES = 4, SMALLEST_VIEW = 1000 };

typedef struct {
  StsCapture *capture;
  StsLanes *lanes;
  StsOverview *overview;
  StsCanvas *canvas;
  cairo_surface_t *image;
  StsScene scene;
} View;

static void paint(View *self) {
  sts_canvas_begin(self->canvas, self->image, sts_palette_get(FALSE), 1);
  sts_paint(&self->scene, self->canvas);
  sts_canvas_end(self->canvas);
}

/* With every group unfolded. */
static View open_view(const char *path) {
  g_autoptr(StsLayout) layout = sts_layout_new();
  StsCapture *capture = sts_load_or_exit(path);
  View self = {capture,
               sts_lanes_new(capture, layout, &(StsLaneOptions){capture->target, .revealed = STS_NO_LANE_ID}),
               sts_overview_new(capture, capture->target), sts_canvas_new("Cantarell"),
               cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT)};

  self.scene = (StsScene){self.lanes,
                          self.overview,
                          WIDTH,
                          HEIGHT,
                          sts_view_all(capture),
                          .toggles = STS_DEFAULT_TOGGLES,
                          .range = STS_ALL_TIME,
                          .focused = STS_NO_LANE_ID};
  paint(&self);
  return self;
}

static void close_view(View *self) {
  cairo_surface_destroy(self->image);
  sts_canvas_free(self->canvas);
  g_free(self->overview);
  sts_lanes_unref(self->lanes);
  g_object_unref(self->capture);
}

/* As the window first shows a large capture, checked or not. Takes @capture, and notes the time in @shown. */
static void paint_first_picture(StsCapture *capture, gpointer shown) {
  g_autoptr(StsLayout) layout = sts_layout_new();
  g_autoptr(StsPreview) preview = sts_preview_new(capture, layout);
  View view = {capture,
               g_atomic_rc_box_acquire(preview->lanes),
               NULL,
               sts_canvas_new("Cantarell"),
               cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT),
               sts_preview_get_scene(preview, WIDTH, HEIGHT, STS_DEFAULT_TOGGLES)};

  paint(&view);
  *(StsTime *)shown = sts_now();
  close_view(&view);
}

static void bench_opening(const char *path) {
  StsTime times[N_RUNS], shown;

  for (guint run = 0; run < N_RUNS; run++) {
    StsTime began = sts_now();
    paint_first_picture(sts_load_or_exit(path), &shown);
    times[run] = shown - began;
  }
  printf("  open, to the first picture: %.1f ms\n", sts_in_ms(sts_percentile(times, N_RUNS, 50)));
}

static void forget_checked_files(void) {
  g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "stallscope", "checked", NULL);
  g_autoptr(GDir) notes = g_dir_open(folder, 0, NULL);

  for (const char *name; notes && (name = g_dir_read_name(notes));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_unlink(path);
  }
}

/* As of a file from elsewhere. */
static void bench_first_opening(const char *path) {
  StsTime previews[N_RUNS], checks[N_RUNS], shown = 0;

  for (guint run = 0; run < N_RUNS; run++) {
    forget_checked_files();
    StsTime began = sts_now();
    g_autoptr(StsCapture) capture =
        sts_load(&(StsLoadOptions){.path = path, .previewer = {paint_first_picture, &shown}}, NULL, NULL);
    previews[run] = shown - began;
    checks[run] = sts_now() - began;
  }
  if (shown > 0)
    printf("  first opening, to the preview: %.1f ms; until all is checked: %.1f ms\n",
           sts_in_ms(sts_percentile(previews, N_RUNS, 50)), sts_in_ms(sts_percentile(checks, N_RUNS, 50)));
}

static void hover(View *self) {
  StsPick pick = sts_scene_pick(&self->scene, WIDTH / 2.0,
                                STS_LANES_TOP + self->scene.view.start % (HEIGHT - STS_LANES_TOP));

  if (pick.element.kind != STS_ELEMENT_NONE)
    sts_details_free(sts_details_new(self->capture, self->capture->target, pick.element, pick.time));
}

static void add_up_range(View *self) {
  g_autoptr(StsFilter) filter = sts_filter_new();

  filter->range = self->scene.view;
  g_autoptr(StsSelection) selection = sts_selection_new(self->capture, filter, NULL, NULL);
  sts_facet_totals_unref(sts_facet_totals_new(selection, STS_SUMMED_FACETS, NULL, NULL));
}

/* On each of the first pages of lanes, at each halving of the view. Each run jumps to another place, so that
 * the processor's caches hold little of it. */
static void bench_views(View *self, const char *work, void (*run_once)(View *)) {
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(StsTime));
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  StsScene *scene = &self->scene;
  StsRange whole = sts_view_all(self->capture);
  StsTime time, slowest = 0, slowest_view = 0;
  int slowest_page = 0;

  for (int page = 0; page < N_PAGES && page * HEIGHT < self->lanes->height; page++) {
    scene->scroll = page * HEIGHT;
    for (StsTime zoom = 1; zoom == 1 || sts_range_length(whole) / zoom >= SMALLEST_VIEW; zoom *= 2) {
      STS_MEDIAN(time, N_RUNS, {
        scene->view = sts_view_zoom(self->capture, whole, (double)zoom * g_rand_double_range(random, 1, 1.1),
                                    g_rand_double(random));
        run_once(self);
      });
      g_array_append_val(all, time);
      if (time > slowest) {
        slowest = time;
        slowest_view = sts_range_length(scene->view);
        slowest_page = page;
      }
    }
  }
  g_autofree char *length = sts_format_duration(slowest_view);
  printf("  %s: median %.2f ms over %u views; slowest %.2f ms, showing %s of page %d\n", work,
         sts_in_ms(sts_percentile((StsTime *)all->data, all->len, 50)), all->len, sts_in_ms(slowest), length,
         slowest_page + 1);
}

static void bench_flame_charts(View *self) {
  enum { N_CHARTS = 32 };
  g_autoptr(StsLayout) layout = sts_layout_new();
  g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(StsThreadId));
  g_autoptr(StsLanes) earlier = self->lanes;

  for (guint i = 0; i < earlier->lanes->len && threads->len < N_CHARTS; i++)
    if (sts_lanes_get(earlier, i)->id.kind == STS_LANE_THREAD)
      g_array_append_val(threads, sts_lanes_get(earlier, i)->id.index);
  StsTime began = sts_now();
  self->scene.lanes = self->lanes =
      sts_lanes_new(self->capture, layout,
                    &(StsLaneOptions){self->capture->target, .revealed = STS_NO_LANE_ID,
                                      .flame_charts = threads, .earlier = earlier});
  printf("  unfold %u threads into flame charts: %.1f ms\n", threads->len, sts_in_ms(sts_now() - began));
  bench_views(self, "paint with them", paint);
}

int main(int argc, char **argv) {
  if (argc < 2) {
    g_printerr("Usage: bench-views CAPTURE…\n");
    return 2;
  }
  /* The notes on checked files are its own to delete. */
  g_autofree char *program_folder = g_path_get_dirname(argv[0]);
  g_autofree char *relative_cache = g_build_filename(program_folder, "cache", NULL);
  g_autofree char *cache = g_canonicalize_filename(relative_cache, NULL);
  g_setenv("XDG_CACHE_HOME", cache, TRUE);
  for (int i = 1; i < argc; i++) {
    View view = open_view(argv[i]);

    printf("%s: %" G_GUINT64_FORMAT " events, %u threads\n", argv[i], view.capture->counts.events,
           view.capture->threads->len);
    bench_views(&view, "paint 1920×1080", paint);
    bench_views(&view, "pick an element and describe it", hover);
    bench_views(&view, "the view’s totals by category, thread and process", add_up_range);
    bench_flame_charts(&view);
    close_view(&view);
    bench_first_opening(argv[i]);
    bench_opening(argv[i]);
  }
  return 0;
}
