#include <glib/gi18n.h>

#include "sts-commands.h"
#include "sts-console.h"
#include "sts-first-view.h"
#include "sts-flame-chart.h"
#include "sts-paint.h"
#include "sts-program.h"

enum { MAX_NATURAL_HEIGHT = 8000 };

/* Whether the filters name a thread or process that lies among the other processes. */
static gboolean selects_others(const StsSelection *selection) {
  const StsCapture *capture = selection->capture;
  g_autofree guint8 *in_program = sts_program_mark_threads(capture, capture->target);

  if (!selection->filter->values[STS_FACET_THREAD] && !selection->filter->values[STS_FACET_PROCESS])
    return FALSE;
  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (!in_program[id] && sts_selection_measure_thread(selection, id) > 0)
      return TRUE;
  return FALSE;
}

/* What the filters name is unfolded, or pinned. */
static guint choose_folded(const StsInvocation *invocation, guint by_default) {
  const StsFilter *filter = invocation->selection->filter;

  if (invocation->request->unfold || selects_others(invocation->selection))
    return 0;
  return by_default & ~(filter->values[STS_FACET_THREAD] ? 1U << STS_GROUP_IDLE : 0) &
         ~(filter->values[STS_FACET_CORE] ? 1U << STS_GROUP_CORES : 0);
}

static void pin_chosen_resources(const StsSelection *selection, StsLayout *layout) {
  enum { MAX_PINNED = 8 };
  const GArray *resources = selection->filter->values[STS_FACET_RESOURCE];

  for (guint i = 0; resources && i < MIN(resources->len, MAX_PINNED); i++) {
    g_autofree char *key =
        sts_resource_get_lane_key(selection->capture, g_array_index(resources, guint32, i));
    sts_layout_set(layout, key, (StsLaneSettings){.pinned = TRUE});
  }
}

/* The program's threads, unless the filters choose others. */
static GArray *list_charted_threads(const StsSelection *selection) {
  const StsCapture *capture = selection->capture;
  g_autofree guint8 *in_program = sts_program_mark_threads(capture, capture->target);
  GArray *threads = g_array_new(FALSE, FALSE, sizeof(StsThreadId));

  for (StsThreadId id = 0; id < capture->threads->len; id++)
    if (sts_thread_has_stacks(capture, sts_capture_thread(capture, id)) &&
        (sts_filter_chooses_threads(selection->filter) ? sts_selection_measure_thread(selection, id) > 0
                                                       : in_program[id]))
      g_array_append_val(threads, id);
  return threads;
}

/* The lanes are worth painting without it, so it has a context of its own to be refused in. */
static StsSeries *find_series(StsCapture *capture) {
  g_autoptr(StsQueryContext) context = sts_query_context_new(NULL);
  g_autoptr(GError) error = NULL;
  StsSeries *series = sts_series_new(capture, capture->target, context, &error);

  if (!series)
    sts_console_tell(_("The strip of frame or task times is left out: %s"), error->message);
  return series;
}

gboolean sts_command_render(const StsInvocation *invocation, GError **error) {
  const StsRequest *request = invocation->request;
  StsCapture *capture = invocation->selection->capture;

  if (!request->output) {
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, _("Name the picture with -o FILE"));
    return FALSE;
  }
  g_autoptr(StsLayout) layout = sts_layout_new();
  g_autoptr(StsSeries) series = find_series(capture);
  StsFirstView first = sts_find_first_view(capture, capture->target);
  g_autoptr(GArray) charted =
      request->flame_charts
          ? list_charted_threads(invocation->selection)
          : g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(StsThreadId)), &first.charted, 1);
  StsLaneOptions options = {capture->target, choose_folded(invocation, first.folded),
                            .revealed = STS_NO_LANE_ID, .flame_charts = charted};

  pin_chosen_resources(invocation->selection, layout);
  g_autoptr(StsLanes) lanes = sts_lanes_new(capture, layout, &options);
  g_autofree StsOverview *overview = sts_overview_new(capture, capture->target);
  StsScene scene = {
      .lanes = lanes,
      .overview = overview,
      .width = request->width,
      .height = request->height,
      .view = sts_filter_has_range(invocation->selection->filter) ||
                      sts_filter_get_active(invocation->selection->filter) || request->unfold
                  ? sts_view_clamp(capture, invocation->selection->range)
                  : first.range,
      .toggles = STS_DEFAULT_TOGGLES,
      .range = STS_ALL_TIME,
      .dimming = sts_filter_get_active(invocation->selection->filter) ? invocation->selection : NULL,
      .focused = STS_NO_LANE_ID,
      .series = series,
  };

  if (!request->height)
    scene.height =
        STS_LANES_TOP + CLAMP(lanes->height, 1, MAX_NATURAL_HEIGHT) + sts_paint_measure_margins(&scene);
  if (!request->height && lanes->height > MAX_NATURAL_HEIGHT)
    sts_console_tell(_("The lanes need %d pixels, and the picture has the first %d."), lanes->height,
                     MAX_NATURAL_HEIGHT);
  return sts_paint_to_file(&scene, sts_palette_get(request->dark), "Cantarell, Sans", request->output, error);
}
