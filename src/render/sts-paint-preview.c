#include "sts-paint-preview.h"

#include <glib/gi18n.h>

#include "sts-labels.h"
#include "sts-scene.h"

enum { LANE_HEIGHT = 30, PALENESS = 80 };

static guint find_column(StsBox box, int x) {
  return (guint64)(x - box.left) * STS_PREVIEW_COLUMNS / (box.right - box.left);
}

static int find_top(StsBox box, guint share) {
  return box.bottom - (box.bottom - box.top) * (int)share / STS_PREVIEW_WHOLE;
}

static void paint_activity(const StsPreview *preview, StsCanvas *canvas, StsBox box) {
  for (int x = box.left; x < box.right; x++)
    sts_canvas_fill(canvas,
                    (StsBox){x, find_top(box, preview->activity[find_column(box, x)]), x + 1, box.bottom},
                    sts_canvas_get_palette(canvas)->foreign);
}

/* Execution is at the bottom. */
static void paint_bar(const StsPreviewLane *lane, StsCanvas *canvas, StsBox box) {
  StsBand bands[G_N_ELEMENTS(lane->shares[0])];

  for (int x = box.left; x < box.right; x++) {
    for (guint i = 0, below = 0; i < G_N_ELEMENTS(bands); i++) {
      guint category = (STS_CATEGORY_EXECUTION + i) % G_N_ELEMENTS(bands);
      below += lane->shares[find_column(box, x)][category];
      bands[i] = (StsBand){find_top(box, below), category};
    }
    sts_canvas_stack_bands(canvas, x, box.bottom, bands, G_N_ELEMENTS(bands));
  }
}

void sts_paint_preview(const StsPreview *preview, StsCanvas *canvas, int width, int height) {
  const StsPalette *palette = sts_canvas_get_palette(canvas);
  int scale = sts_canvas_get_scale(canvas), left = STS_HEADER_WIDTH * scale, inset = STS_BAR_INSET * scale;
  StsBox all = {0, 0, width * scale, height * scale};
  int top = STS_OVERVIEW_HEIGHT * scale;

  sts_canvas_set_clip(canvas, all);
  sts_canvas_fill(canvas, all, palette->background);
  sts_canvas_fill(canvas, (StsBox){left - scale, 0, left, all.bottom}, palette->border);
  sts_canvas_label(canvas, (StsBox){12 * scale, 0, left, top}, _("Activity"), palette->dim_text,
                   STS_LABEL_PLAIN);
  paint_activity(preview, canvas, (StsBox){left, inset, all.right, top - inset});
  for (guint i = 0; i < preview->n_lanes && top < all.bottom; i++, top += LANE_HEIGHT * scale) {
    g_autofree char *name = sts_label_text(preview->lanes[i].name);
    int bottom = top + LANE_HEIGHT * scale;

    sts_canvas_fill(canvas, (StsBox){0, top, all.right, top + scale}, palette->grid);
    sts_canvas_label(canvas, (StsBox){12 * scale, top, left - inset, bottom}, name, palette->dim_text,
                     STS_LABEL_PLAIN);
    paint_bar(&preview->lanes[i], canvas, (StsBox){left, top + inset, all.right, bottom - inset});
  }
  sts_canvas_veil(canvas, (StsBox){left, 0, MAX(all.right, left), all.bottom}, palette->background, PALENESS);
}
