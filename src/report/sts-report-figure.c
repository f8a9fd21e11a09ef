#include "sts-report-figure.h"

#include <glib/gi18n.h>

#include "sts-bookmarks.h"
#include "sts-labels.h"
#include "sts-paint.h"
#include "sts-why.h"

/* Logical pixels. With two device pixels to each, a picture is sharp in print. */
enum { WIDTH = 1068, SCALE = 2, MAX_LANES_HEIGHT = 380, MAX_PATH_HEIGHT = 620 };

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned int length) {
  g_byte_array_append(bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

static void add_image_address(StsPage *self, const StsScene *scene, gboolean is_dark) {
  cairo_surface_t *image =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, scene->width * SCALE, scene->height * SCALE);
  g_autoptr(GByteArray) png = g_byte_array_new();

  if (cairo_surface_status(image) == CAIRO_STATUS_SUCCESS) {
    sts_canvas_begin(self->canvas, image, sts_palette_get(is_dark), SCALE);
    sts_paint_picture(scene, self->canvas);
    sts_canvas_end(self->canvas);
  }
  cairo_status_t status = cairo_surface_write_to_png_stream(image, append_bytes, png);
  cairo_surface_destroy(image);
  if (status != CAIRO_STATUS_SUCCESS && !self->failure)
    self->failure = g_error_new(G_IO_ERROR, G_IO_ERROR_FAILED, _("The picture could not be painted: %s"),
                                cairo_status_to_string(status));
  g_autofree char *text = g_base64_encode(png->data, png->len);
  g_string_append(g_string_append(self->html, "data:image/png;base64,"), text);
}

/* A <picture> would keep its dark source in print. */
static void add_scene(StsPage *self, const StsScene *scene, const char *caption) {
  sts_page_add(self, "<figure>");
  for (gboolean is_dark = FALSE; is_dark <= TRUE; is_dark++) {
    sts_page_add(self, "<img class=\"%s\" alt=\"%s\" src=\"", is_dark ? "dark" : "light", _("Timeline"));
    add_image_address(self, scene, is_dark);
    sts_page_add(self, "\"/>");
  }
  sts_page_add(self, "<figcaption>%s</figcaption></figure>\n", caption);
}

/* Whole lanes from the scroll position on: those of the path, or else as many as fit. */
static int measure_lanes(const StsScene *scene) {
  const StsLanes *lanes = scene->lanes;
  int height = 0;

  for (guint i = sts_lanes_search(lanes, scene->scroll); i < lanes->lanes->len; i++) {
    const StsLane *lane = sts_lanes_get(lanes, i);
    int limit = lanes->path ? MAX_PATH_HEIGHT : MAX_LANES_HEIGHT,
        bottom = lane->top + lane->height - scene->scroll;
    if (lanes->path && lane->group != STS_GROUP_PATH)
      break;
    if (bottom > limit)
      return height < limit / 2 ? limit : height;
    if (!sts_lane_is_heading(lane->id))
      height = bottom;
  }
  return MAX(height, 1);
}

static void add_view(StsPage *self, StsElement element, StsCriticalPath *path, StsScene scene,
                     const char *caption) {
  StsSelection *selection = self->report->selection;
  StsLaneId own =
      element.kind == STS_ELEMENT_NONE ? STS_NO_LANE_ID : sts_lane_for_element(self->capture, element);
  g_autoptr(GArray) charted =
      g_array_append_val(g_array_new(FALSE, FALSE, sizeof(StsThreadId)), self->first_view.charted);
  guint unfolded = selection->filter->values[STS_FACET_THREAD] ? 1U << STS_GROUP_IDLE : 0;
  StsLaneOptions options = {self->report->target,    self->first_view.folded & ~unfolded,
                            .revealed = own,         .path = path,
                            .flame_charts = charted, .earlier = self->lanes,
                            .context = self->context};
  g_autoptr(StsLayout) layout = sts_layout_new();
  StsLanes *lanes = sts_lanes_new(self->capture, layout, &options);
  g_autoptr(GArray) bookmarks = sts_bookmarks_select(self->report->bookmarks, STS_ALL_TIME);
  const StsLane *lane = sts_lanes_find(lanes, own);

  g_clear_pointer(&self->lanes, sts_lanes_unref);
  scene.lanes = self->lanes = lanes;
  scene.overview = self->overview;
  scene.width = WIDTH;
  scene.toggles = STS_DEFAULT_TOGGLES;
  scene.selected = element;
  scene.focused = STS_NO_LANE_ID;
  scene.bookmarks = bookmarks;
  scene.blamed = self->blamed;
  scene.dimming = !path && sts_filter_get_active(selection->filter) ? selection : NULL;
  if (lane && !path && lane->top + lane->height > MAX_LANES_HEIGHT)
    scene.scroll = lane->top;
  scene.is_picture = TRUE;
  scene.height = STS_LANES_TOP + measure_lanes(&scene);
  scene.height += sts_paint_measure_margins(&scene);
  add_scene(self, &scene, caption);
}

void sts_page_add_overview(StsPage *self) {
  const StsSelection *selection = self->report->selection;
  StsRange view = sts_view_clamp(
      self->capture, sts_filter_has_range(selection->filter) ? selection->range : self->first_view.range);
  g_autofree char *range = sts_label_range(self->capture, view);
  g_autofree char *caption = g_strdup_printf(_("The first lanes, over %s."), range);

  add_view(self, STS_NO_ELEMENT, NULL,
           (StsScene){.view = view, .range = STS_ALL_TIME, .series = self->series}, caption);
}

void sts_page_add_figure(StsPage *self, StsElement element, StsRange range, const char *caption) {
  StsRange shown = element.kind == STS_ELEMENT_NONE ? range : sts_element_range(self->capture, element);
  g_autoptr(StsCriticalPath) path = sts_element_has_path(self->capture, element)
                                        ? sts_critical_path_new(self->capture, element, self->context, NULL)
                                        : NULL;

  if (sts_query_context_check(self->context, NULL))
    add_view(self, element, path,
             (StsScene){.view = sts_view_fit(self->capture, sts_view_all(self->capture), shown),
                        .range = element.kind == STS_ELEMENT_NONE ? range : STS_ALL_TIME},
             caption);
}

static void add_cause(StsPage *self, const char *text, StsTime time, StsTime whole) {
  g_autofree char *length = sts_format_duration(time);

  sts_page_add(self, "<tr><td>%s</td>", text);
  sts_page_add_share(self, time, whole);
  sts_page_add(self, "<td class=\"number\">%s</td></tr>\n", length);
}

void sts_page_add_causes(StsPage *self, StsElement element) {
  enum { MAX_CAUSES = 5 };
  StsCapture *capture = self->capture;
  g_autoptr(StsResultTable) causes = sts_element_has_path(capture, element)
                                         ? sts_why_explain_element(capture, element, self->context, NULL)
                                         : NULL;

  if (!causes || causes->n_rows == 0)
    return;
  StsTime whole = sts_why_get_total(causes), rest = whole;
  sts_page_add(self, "<table><tr><th colspan=\"3\">%s</th></tr>\n", _("Where its time went"));
  for (guint32 row = 0; row < MIN(causes->n_rows, MAX_CAUSES); row++) {
    g_autofree char *text = sts_cause_label(capture, sts_why_get_cause(causes, row));
    add_cause(self, text, sts_why_get_cause(causes, row)->time, whole);
    rest -= sts_why_get_cause(causes, row)->time;
  }
  if (causes->n_rows > MAX_CAUSES) {
    guint n_more = causes->n_rows - MAX_CAUSES;
    g_autofree char *text =
        g_strdup_printf(ngettext("%u smaller cause", "%u smaller causes", n_more), n_more);
    add_cause(self, text, rest, whole);
  }
  sts_page_add(self, "</table>\n");
}
