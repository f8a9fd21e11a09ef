/* What lies above the lanes and behind them: the overview, the ruler and its grid. */
#include <glib/gi18n.h>

#include "sts-brush.h"

void sts_paint_overview(const StsBrush *brush) {
  const StsScene *scene = brush->scene;
  const StsOverview *overview = scene->overview;
  const StsPalette *palette = brush->palette;
  int scale = brush->scale, width = brush->right - brush->left;
  int bottom = (STS_OVERVIEW_HEIGHT - 3) * scale, height = bottom - 4 * scale;
  StsColor target = sts_color_mix(palette->background, palette->categories[STS_CATEGORY_EXECUTION], 190);
  StsColor others = sts_color_mix(palette->background, palette->foreign, 120);

  sts_canvas_label(brush->canvas, (StsBox){12 * scale, 0, brush->left, STS_OVERVIEW_HEIGHT * scale},
                   !overview || overview->is_cpu_use ? _("CPU use") : _("Activity"), palette->dim_text,
                   STS_LABEL_PLAIN);
  for (int x = 0; overview && x < width; x++) {
    int first = x * STS_OVERVIEW_BINS / width, end = MAX((x + 1) * STS_OVERVIEW_BINS / width, first + 1);
    float all = 0, own = 0;

    for (int bin = first; bin < end; bin++) {
      all += overview->all[bin] / (float)(end - first);
      own += overview->target[bin] / (float)(end - first);
    }
    /* The bins hold rounding errors of this size where nothing ran. */
    int all_top = bottom - (int)ceil(all * (double)height - 1e-4),
        own_top = bottom - (int)ceil(own * (double)height - 1e-4);
    sts_canvas_fill(brush->canvas, (StsBox){brush->left + x, all_top, brush->left + x + 1, own_top}, others);
    sts_canvas_fill(brush->canvas, (StsBox){brush->left + x, own_top, brush->left + x + 1, bottom}, target);
  }

  if (sts_range_equal(scene->view, sts_view_all(brush->capture)))
    return;
  StsBox viewport = {(int)(sts_scene_overview_time_to_x(scene, scene->view.start) * scale), scale,
                     (int)ceil(sts_scene_overview_time_to_x(scene, scene->view.end) * scale),
                     bottom + 2 * scale};
  viewport.left = MIN(viewport.left, brush->right - 3 * scale);
  viewport.right = MAX(viewport.right, viewport.left + 3 * scale);
  sts_canvas_veil(brush->canvas, viewport, palette->accent, 64);
  sts_canvas_outline(brush->canvas, viewport, palette->accent, scale);
}

/* 1, 2 or 5 times a power of ten nanoseconds, leaving room for labels, which grow with the zoom. */
static StsTime choose_step(const StsBrush *brush) {
  double digits =
      log10(MAX((double)(brush->scene->view.end - brush->capture->range.start), 1) * brush->pixels_per_ns);
  double least = (52 + 7 * MAX(digits, 3)) * brush->scale / brush->pixels_per_ns;

  for (StsTime power = 1;; power *= 10)
    for (int factor = 1; factor <= 5; factor += factor == 1 ? 1 : 3)
      if ((double)(power * factor) >= least || power > STS_TIME_LIMIT / 100)
        return power * factor;
}

/* The first tick that is not before the view, since the capture's start. */
static StsTime first_tick(const StsBrush *brush, StsTime step) {
  return (MAX(brush->scene->view.start - brush->capture->range.start, 0) + step - 1) / step * step;
}

void sts_paint_grid(const StsBrush *brush, StsBox box) {
  StsTime step = choose_step(brush), origin = brush->capture->range.start;

  for (StsTime tick = first_tick(brush, step); origin + tick < brush->scene->view.end; tick += step) {
    int x = sts_brush_column(brush, origin + tick);
    sts_canvas_fill(brush->canvas, (StsBox){x, box.top, x + brush->scale, box.bottom}, brush->palette->grid);
  }
}

void sts_paint_ruler(const StsBrush *brush) {
  StsTime step = choose_step(brush), origin = brush->capture->range.start;
  /* Milliseconds, as the details have them, until those would run to many digits. */
  StsTime unit = step >= STS_SECOND
                     ? STS_SECOND
                     : MIN(sts_time_pick_unit(brush->scene->view.end - origin), STS_MILLISECOND);
  int scale = brush->scale, top = STS_OVERVIEW_HEIGHT * scale, bottom = STS_LANES_TOP * scale;

  sts_canvas_fill(brush->canvas, (StsBox){0, top - scale, brush->right, top}, brush->palette->border);
  sts_canvas_fill(brush->canvas, (StsBox){0, bottom - scale, brush->right, bottom}, brush->palette->border);
  for (StsTime tick = first_tick(brush, step); origin + tick < brush->scene->view.end; tick += step) {
    int x = sts_brush_column(brush, origin + tick);
    g_autofree char *label = sts_format_time_in(tick, unit, step);

    sts_canvas_fill(brush->canvas, (StsBox){x, bottom - 9 * scale, x + scale, bottom},
                    brush->palette->dim_text);
    sts_canvas_label(brush->canvas, (StsBox){x + 5 * scale, top, brush->right, bottom}, label,
                     brush->palette->dim_text, STS_LABEL_SMALL | STS_LABEL_WHOLE);
  }
}
