#include <glib/gi18n.h>

#include "sts-commands.h"
#include "sts-console.h"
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

gboolean sts_command_render(const StsInvocation *invocation, GError **error) {
  const StsRequest *request = invocation->request;
  StsCapture *capture = invocation->selection->capture;

  if (!request->output) {
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, _("Name the picture with -o FILE"));
    return FALSE;
  }
  g_autoptr(StsLayout) layout = sts_layout_new();
  StsLaneOptions options = {capture->target, selects_others(invocation->selection) ? 0 : STS_DEFAULT_FOLDED,
                            .revealed = STS_NO_LANE_ID};
  g_autoptr(StsLanes) lanes = sts_lanes_new(capture, layout, &options);
  g_autofree StsOverview *overview = sts_overview_new(capture, capture->target);
  StsScene scene = {
      .lanes = lanes,
      .overview = overview,
      .width = request->width,
      .height =
          request->height ? request->height : STS_LANES_TOP + CLAMP(lanes->height, 1, MAX_NATURAL_HEIGHT),
      .view = sts_view_clamp(capture, invocation->selection->range),
      .toggles = STS_DEFAULT_TOGGLES,
      .range = STS_ALL_TIME,
      .dimming = sts_filter_get_active(invocation->selection->filter) ? invocation->selection : NULL,
      .focused = STS_NO_LANE_ID,
  };

  if (!request->height && lanes->height > MAX_NATURAL_HEIGHT)
    sts_console_tell(_("The lanes need %d pixels, and the picture has the first %d."), lanes->height,
                     MAX_NATURAL_HEIGHT);
  return sts_paint_to_file(&scene, sts_palette_get(request->dark), "Cantarell, Sans", request->output, error);
}
