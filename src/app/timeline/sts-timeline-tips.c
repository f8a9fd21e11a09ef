#include "sts-timeline-tips.h"

#include <glib/gi18n.h>

#include "sts-bookmark-labels.h"
#include "sts-details.h"
#include "sts-labels.h"
#include "sts-paint-bookmarks.h"
#include "sts-wait-labels.h"

/* A resource's has its whole name. */
static char *name_lane(const StsScene *scene, const StsLane *lane) {
  const StsCapture *capture = scene->lanes->capture;

  if (lane->id.kind != STS_LANE_RESOURCE)
    return sts_lanes_label(scene->lanes, lane->id);
  g_autofree char *name = sts_name_resource(capture, lane->id.index);
  g_autofree char *label = sts_label_text(name);
  return g_strjoin(" ", sts_term_label(&sts_wait_kinds[sts_capture_resource(capture, lane->id.index)->kind]),
                   label, NULL);
}

static const char *explain_group(const StsScene *scene, const StsLane *lane) {
  if (lane->group != STS_GROUP_IDLE)
    return NULL;
  return sts_capture_has_scheduling(scene->lanes->capture)
             ? _("They hardly run, and hardly wait except for work")
             : _("The capture has nothing to draw for these threads");
}

static gboolean has_flame_chart(const StsScene *scene, const StsLane *lane) {
  return sts_lanes_find(scene->lanes, (StsLaneId){STS_LANE_FLAMES, lane->id.index}) != NULL;
}

static char *describe_header(const StsScene *scene, const StsLane *lane) {
  const StsCapture *capture = scene->lanes->capture;
  g_autofree char *label = name_lane(scene, lane);

  if (lane->id.kind == STS_LANE_GROUP)
    return g_strjoin("\n", label, _("Click to fold or unfold"), explain_group(scene, lane), NULL);
  if (sts_lane_has_cells(lane->id)) {
    g_autofree char *explanation = sts_lane_explain_cells(capture, lane);
    return g_strjoin("\n", label, explanation, NULL);
  }
  StsElement pattern;
  const StsItems *items = sts_lane_get_items(capture, lane->id, &pattern);
  if (items && items->n_levels > (guint32)lane->n_rows)
    return g_strdup_printf(_("%s\nShowing %d of its %u levels; Range Details lists them all"), label,
                           lane->n_rows, items->n_levels);
  return g_steal_pointer(&label);
}

/* For a place in the plot where there is no element. */
static char *describe_gap(const StsScene *scene, const StsPick *pick) {
  const StsCapture *capture = scene->lanes->capture;
  StsLaneId id = pick->lane->id;
  gboolean is_unknown =
      id.kind == STS_LANE_THREAD && sts_capture_has_scheduling(capture) &&
      sts_range_meets(sts_capture_thread(capture, id.index)->lifetime, (StsRange){pick->time, pick->time});

  if (id.kind == STS_LANE_CORE) {
    const StsCpuSlices *slices = &sts_capture_core(capture, id.index)->slices;
    guint32 n_started = sts_times_search(slices->time, 0, slices->table.n_rows, pick->time + 1);
    if (n_started > 0 && slices->thread[n_started - 1] == STS_IDLE)
      return sts_label_thread(capture, STS_IDLE);
    is_unknown = TRUE;
  }
  return is_unknown
             ? g_strdup(_("Unknown time\nNo context switch was recorded before it, or events were lost"))
             : NULL;
}

char *sts_describe_pick(const StsScene *scene, const StsPick *pick) {
  const StsCapture *capture = scene->lanes->capture;

  if (pick->area == STS_AREA_OVERVIEW)
    return g_strdup(
        _("The whole capture, with the target’s share in green\nDrag to move the view, or to choose one"));
  if (pick->area == STS_AREA_RULER) {
    const StsBookmark *bookmark = sts_scene_pick_bookmark(scene, sts_scene_time_to_x(scene, pick->time),
                                                          STS_OVERVIEW_HEIGHT + STS_RULER_HEIGHT / 2.0);
    return bookmark ? sts_bookmark_describe(bookmark, capture) : sts_label_time(capture, pick->time);
  }
  if (!pick->lane)
    return NULL;
  if (pick->area == STS_AREA_DOCK)
    return g_strdup(_("Go to these lanes"));
  if (pick->area == STS_AREA_FOLD_MARK)
    return g_strdup(has_flame_chart(scene, pick->lane) ? _("Hide Flame Chart") : _("Show Flame Chart"));
  if (pick->cell.element.kind != STS_ELEMENT_NONE)
    return sts_lane_describe_cell(capture, pick->lane, pick->cell);
  if (sts_lane_is_heading(pick->lane->id) ||
      (pick->area == STS_AREA_HEADER && pick->lane->id.kind != STS_LANE_THREAD))
    return describe_header(scene, pick->lane);
  if (pick->element.kind == STS_ELEMENT_NONE)
    return describe_gap(scene, pick);
  g_autoptr(StsDetails) details =
      sts_details_new(capture, scene->lanes->main_process, pick->element, pick->time);
  return sts_details_summarize(details, capture);
}

static char *describe_selected(const StsScene *scene, const StsLane *lane) {
  const StsCapture *capture = scene->lanes->capture;
  StsLaneCell cell = sts_scene_find_selected_cell(scene);

  if (lane && cell.element.kind != STS_ELEMENT_NONE)
    return sts_lane_describe_cell(capture, lane, cell);
  if (lane && lane->id.kind == STS_LANE_GROUP)
    return g_strdup(sts_lanes_is_folded(scene->lanes, lane->group) ? _("Folded") : _("Unfolded"));
  if (scene->selected.kind == STS_ELEMENT_NONE)
    return lane && sts_lane_has_cells(lane->id) ? sts_lane_explain_cells(capture, lane) : NULL;
  g_autoptr(StsDetails) details =
      sts_details_new(capture, scene->lanes->main_process, scene->selected, scene->focused_time);
  return sts_details_summarize(details, capture);
}

char *sts_describe_focus(const StsScene *scene) {
  const StsLane *lane = sts_lanes_find(scene->lanes, scene->focused);
  g_autofree char *name = lane ? name_lane(scene, lane) : NULL;
  g_autofree char *selected = describe_selected(scene, lane);

  return name ? g_strjoin("\n", name, selected, NULL) : g_steal_pointer(&selected);
}

void sts_tooltip_show_titled(GtkTooltip *tooltip, const char *text, int x, int y) {
  const char *rest = text + strcspn(text, "\n");
  g_autofree char *title = g_strndup(text, rest - text);
  g_autofree char *markup = g_markup_printf_escaped(*rest ? "<b>%s</b>%s" : "%s%s", title, rest);

  gtk_tooltip_set_markup(tooltip, markup);
  /* So that it follows the pointer from element to element. */
  gtk_tooltip_set_tip_area(tooltip, &(GdkRectangle){x - 6, y - 6, 12, 12});
}
