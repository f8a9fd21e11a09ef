#include "sts-change-bar.h"

#include <glib/gi18n.h>
#include <math.h>

#include "sts-compare.h"
#include "sts-paint-comparison.h"
#include "sts-widgets.h"

typedef struct {
  StsChangeOfRow change;
  StsTime largest;
} Bar;

static void draw_bar(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data) {
  enum { INSET = 3 };
  const Bar *bar = data;
  const StsPalette *palette = sts_widgets_get_palette();
  double middle = floor(width / 2.0);
  double length = ceil((middle - 2) * (double)ABS(bar->change.time) / (double)MAX(bar->largest, 1));

  sts_color_use(palette->dim_text, cr);
  cairo_rectangle(cr, middle, 0, 1, height);
  cairo_fill(cr);
  if (bar->change.time == 0)
    return;
  sts_color_use(sts_palette_get_change(palette, bar->change.time), cr);
  cairo_rectangle(cr, middle + 0.5, INSET + 0.5, bar->change.time > 0 ? length : -length,
                  height - 2 * INSET - 1);
  if (!bar->change.is_within_spread)
    cairo_fill_preserve(cr);
  cairo_set_line_width(cr, 1);
  cairo_stroke(cr);
}

static GtkWidget *make_bar(void) {
  GtkWidget *bar =
      g_object_new(GTK_TYPE_DRAWING_AREA, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  sts_widgets_follow_style(bar);
  return bar;
}

static void update_bar(gpointer owner, GtkWidget *widget, const StsResultTable *table, guint32 row) {
  Bar bar = {sts_comparison_get_change(table, row), ABS(sts_comparison_get_change(table, 0).time)};

  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(widget), draw_bar, g_memdup2(&bar, sizeof bar), g_free);
}

const StsExtraColumn sts_change_bars = {N_("Less | More"), 1, 90, make_bar, update_bar};
