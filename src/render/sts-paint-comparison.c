#include "sts-paint-comparison.h"

#include <glib/gi18n.h>

enum { NOTE_HEIGHT = 15, NOTE_PADDING = 4, DASH = 4 };

void sts_lanes_copy_hues(StsLanes *self, const StsLanes *model) {
  g_autofree StsThreadId *matches =
      sts_match_threads(self->capture, self->target, model->capture, model->target);

  for (StsThreadId id = 0; id < self->capture->threads->len; id++)
    if (matches[id] != STS_NO_THREAD)
      self->hues[id] = model->hues[matches[id]];
}

/* @box has the note's right edge, and gets that of the next one. */
static void paint_note(StsCanvas *canvas, StsBox *box, const char *what, StsTime change,
                       gboolean is_of_range) {
  const StsPalette *palette = sts_canvas_get_palette(canvas);
  int scale = sts_canvas_get_scale(canvas), padding = NOTE_PADDING * scale;
  StsColor color = sts_palette_get_change(palette, change);

  if (change == 0)
    return;
  g_autofree char *size = sts_format_duration(ABS(change));
  g_autofree char *figure =
      g_strdup_printf("%s %s %s%s", change > 0 ? "▲" : "▼", what, change > 0 ? "+" : "−", size);
  /* Translators: a change over the whole capture, and not only over what is in view. */
  g_autofree char *text = is_of_range ? g_strdup(figure) : g_strdup_printf(_("%s in all"), figure);
  box->left = box->right - sts_canvas_measure(canvas, text, STS_LABEL_SMALL) - 2 * padding;
  sts_canvas_fill(canvas, *box, sts_color_mix(palette->background, color, palette->tint / 2));
  sts_canvas_outline(canvas, *box, color, scale);
  sts_canvas_label(canvas, (StsBox){box->left + padding, box->top, box->right, box->bottom}, text,
                   palette->text, STS_LABEL_SMALL);
  box->right = box->left - padding;
}

static void paint_notes(const StsScene *scene, const StsThreadChange *changes, StsCanvas *canvas, guint first,
                        int top, int bottom) {
  int scale = sts_canvas_get_scale(canvas);
  gboolean is_of_range = !sts_range_equal(scene->range, STS_ALL_TIME);

  sts_canvas_set_clip(canvas, (StsBox){STS_HEADER_WIDTH * scale, MIN(top, bottom) * scale,
                                       scene->width * scale, bottom * scale});
  for (guint i = first; i < scene->lanes->lanes->len; i++) {
    const StsLane *lane = sts_lanes_get(scene->lanes, i);
    int y = sts_scene_lane_top(scene, lane) + (lane->height - NOTE_HEIGHT) / 2;
    StsBox box = {0, y * scale, (scene->width - NOTE_PADDING) * scale, (y + NOTE_HEIGHT) * scale};

    if (y >= bottom)
      break;
    if (lane->id.kind != STS_LANE_THREAD)
      continue;
    paint_note(canvas, &box, _("Lost"), changes[lane->id.index].lost, is_of_range);
    paint_note(canvas, &box, _("Execution"), changes[lane->id.index].execution, is_of_range);
  }
}

void sts_paint_comparison(const StsScene *scene, StsTime anchor, const StsThreadChange *changes,
                          StsCanvas *canvas) {
  int scale = sts_canvas_get_scale(canvas), top = STS_LANES_TOP, fixed = sts_scene_fixed_height(scene);

  sts_canvas_set_clip(canvas, (StsBox){0, 0, scene->width * scale, scene->height * scale});
  for (int y = top; anchor >= scene->view.start && anchor < scene->view.end && y < scene->height;
       y += 2 * DASH) {
    int x = (int)sts_scene_time_to_x(scene, anchor);
    sts_canvas_fill(canvas, (StsBox){(x - 1) * scale, y * scale, (x + 1) * scale, (y + DASH) * scale},
                    sts_canvas_get_palette(canvas)->text);
  }
  if (!changes)
    return;
  paint_notes(scene, changes, canvas, 0, top, MIN(top + fixed, scene->height));
  paint_notes(scene, changes, canvas, sts_lanes_search(scene->lanes, scene->scroll + fixed), top + fixed,
              scene->height);
}
