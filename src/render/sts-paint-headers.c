/* The lanes' names, the groups' headings, and the row that leads to groups which are out of sight. */
#include <glib/gi18n.h>

#include "sts-brush.h"
#include "sts-flame-chart.h"
#include "sts-waits.h"

static void paint_fold_mark(const StsBrush *brush, int x, StsBox box, gboolean folded, StsColor color) {
  cairo_t *cr = sts_canvas_get_cairo(brush->canvas);

  cairo_save(cr);
  cairo_translate(cr, x, (box.top + box.bottom) / 2.0);
  cairo_scale(cr, brush->scale, brush->scale);
  cairo_rotate(cr, folded ? -G_PI / 2 : 0);
  cairo_move_to(cr, -3.5, -1.75);
  cairo_line_to(cr, 0, 1.75);
  cairo_line_to(cr, 3.5, -1.75);
  cairo_set_line_width(cr, 1.5);
  cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
  sts_color_use(color, cr);
  cairo_stroke(cr);
  cairo_restore(cr);
}

void sts_paint_heading(const StsBrush *brush, const StsLane *lane, StsBox box) {
  const StsPalette *palette = brush->palette;
  const StsScene *scene = brush->scene;
  gboolean is_group = lane->id.kind == STS_LANE_GROUP, is_major = is_group && lane->group != STS_GROUP_IDLE;
  g_autofree char *label = sts_lanes_label(scene->lanes, lane->id);
  g_autofree char *hinted = is_group && lane->group == STS_GROUP_PATH && !scene->is_picture
                                ? g_strdup_printf(_("%s · Esc hides it"), label)
                                : NULL;
  StsColor color = is_major ? palette->text : palette->dim_text;

  sts_canvas_fill(brush->canvas, box,
                  sts_color_mix(palette->background, palette->group_background, is_major ? 256 : 128));
  sts_canvas_fill(brush->canvas, (StsBox){0, box.top, box.right, box.top + brush->scale},
                  is_major ? palette->border : palette->grid);
  if (sts_lane_id_equal(lane->id, scene->focused))
    sts_canvas_veil(brush->canvas, box, palette->accent, 36);
  if (is_group)
    paint_fold_mark(brush, 10 * brush->scale, box, sts_lanes_is_folded(scene->lanes, lane->group), color);
  box.left += 24 * brush->scale;
  if (sts_lanes_list_summed(scene->lanes, lane))
    box.right = brush->left;
  sts_canvas_label(brush->canvas, box, hinted ? hinted : label, color,
                   is_major   ? STS_LABEL_BOLD
                   : is_group ? STS_LABEL_PLAIN
                              : STS_LABEL_BOLD | STS_LABEL_SMALL);
}

/* Providers' names begin alike, as "Microsoft-Windows-" does, and a series comes last. So the first parts of
 * a long one give way. */
static void fit_marker_label(const StsBrush *brush, char **label, int room) {
  enum { MAX_DROPPED_PARTS = 8 };

  for (guint i = 0;
       i < MAX_DROPPED_PARTS && sts_canvas_measure(brush->canvas, *label, STS_LABEL_SMALL) > room; i++) {
    const char *series = strstr(*label, " · "), *rest = strpbrk(*label, "-.");

    if (series && (!rest || rest > series))
      rest = series + strlen(" ·");
    else if (!rest || !g_ascii_isupper(rest[1]))
      return;
    char *shorter = g_strconcat("…", rest + 1, NULL);
    g_free(*label);
    *label = shorter;
  }
}

static void paint_thread_marks(const StsBrush *brush, StsThreadId thread, StsBox box) {
  int scale = brush->scale, middle = (box.top + box.bottom) / 2;

  if (!brush->scene->is_picture &&
      sts_thread_has_stacks(brush->capture, sts_capture_thread(brush->capture, thread)))
    paint_fold_mark(brush, 10 * scale, box,
                    !sts_lanes_find(brush->scene->lanes, (StsLaneId){STS_LANE_FLAMES, thread}),
                    brush->palette->dim_text);
  if (sts_capture_has_scheduling(brush->capture))
    sts_canvas_fill(brush->canvas,
                    (StsBox){STS_FOLD_MARK_WIDTH * scale, middle - 6 * scale,
                             (STS_FOLD_MARK_WIDTH + 4) * scale, middle + 6 * scale},
                    sts_brush_thread_color(brush, thread));
}

/* A thread's id, or what kind of thing a resource is. */
static char *label_aside(const StsCapture *capture, StsLaneId id) {
  if (id.kind == STS_LANE_RESOURCE)
    return g_strdup(sts_term_label(&sts_wait_kinds[sts_capture_resource(capture, id.index)->kind]));
  return id.kind == STS_LANE_THREAD && sts_capture_thread(capture, id.index)->tid >= 0
             ? g_strdup_printf("%d", sts_capture_thread(capture, id.index)->tid)
             : NULL;
}

void sts_paint_lane_header(const StsBrush *brush, const StsLane *lane, StsBox box) {
  const StsScene *scene = brush->scene;
  const StsPalette *palette = brush->palette;
  gboolean is_under_thread = sts_lane_is_under_thread(brush->capture, lane->id);
  g_autofree char *label = sts_lanes_label(scene->lanes, lane->id);
  g_autofree char *aside = label_aside(brush->capture, lane->id);
  int scale = brush->scale;
  StsBox text = {(is_under_thread ? 38 : 29) * scale, box.top, box.right - 9 * scale,
                 MIN(box.bottom, box.top + (is_under_thread ? 23 : 30) * scale)};

  if (sts_lane_id_equal(lane->id, scene->focused))
    sts_canvas_veil(brush->canvas, box, palette->accent, 36);
  if (lane->id.kind == STS_LANE_THREAD)
    paint_thread_marks(brush, lane->id.index, box);
  if (aside && (lane->id.kind == STS_LANE_THREAD ||
                sts_canvas_measure(brush->canvas, label, STS_LABEL_PLAIN) +
                        sts_canvas_measure(brush->canvas, aside, STS_LABEL_SMALL) + 6 * scale <=
                    text.right - text.left))
    text.right -=
        sts_canvas_label(brush->canvas, text, aside, palette->dim_text, STS_LABEL_SMALL | STS_LABEL_RIGHT) +
        6 * scale;
  if (is_under_thread)
    fit_marker_label(brush, &label, text.right - text.left);
  sts_canvas_label(brush->canvas, text, label, is_under_thread ? palette->dim_text : palette->text,
                   is_under_thread ? STS_LABEL_SMALL : STS_LABEL_PLAIN);
}

void sts_paint_dock(const StsBrush *brush) {
  const StsScene *scene = brush->scene;
  StsDock dock = sts_scene_get_dock(scene);
  int scale = brush->scale;
  StsBox box = {0, (scene->height - STS_DOCK_HEIGHT) * scale, brush->right, scene->height * scale};

  if (dock.n_groups == 0)
    return;
  sts_canvas_set_clip(brush->canvas, box);
  sts_canvas_fill(brush->canvas, box, brush->palette->group_background);
  sts_canvas_fill(brush->canvas, (StsBox){0, box.top, box.right, box.top + scale}, brush->palette->border);
  for (int i = 0; i < dock.n_groups; i++) {
    g_autofree char *name = sts_lanes_name_group(scene->lanes, dock.groups[i]);
    int left = i * dock.slot_width * scale;

    paint_fold_mark(brush, left + 10 * scale, box, sts_lanes_is_folded(scene->lanes, dock.groups[i]),
                    brush->palette->text);
    sts_canvas_label(brush->canvas,
                     (StsBox){left + 24 * scale, box.top, left + dock.slot_width * scale, box.bottom}, name,
                     brush->palette->text, STS_LABEL_PLAIN);
  }
}
