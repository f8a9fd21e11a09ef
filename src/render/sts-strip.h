/* The strip of frame or task times: a bar for each instance of a series, in their order. Coordinates are
 * logical pixels from its top left. Its cost follows the pixels. */
#pragma once

#include "sts-canvas.h"
#include "sts-series.h"

enum { STS_STRIP_HEIGHT = 50 };

typedef struct {
  const StsSeries *series; /* has instances */
  int width;
  StsRange view;    /* its instances are marked */
  guint32 selected; /* can be STS_NO_ROW */
} StsStrip;

static inline gboolean sts_strip_can_show(const StsSeries *series) {
  return series && series->n_instances > 0;
}

void sts_strip_paint(const StsStrip *self, StsCanvas *canvas);

/* The instance at @x, or STS_NO_ROW. Where bars are too narrow to aim at, the longest that is near. */
guint32 sts_strip_pick(const StsStrip *self, double x);

/* The middle of an instance's bar. */
double sts_strip_locate(const StsStrip *self, guint32 index);

/* "Frames". */
const char *sts_strip_get_title(const StsSeries *series);

/* "Frame 12 of 240 · 58.21 ms", and lines that explain it. */
char *sts_strip_describe_instance(const StsSeries *series, guint32 index);

/* What the bars, the line and the scale are. */
char *sts_strip_explain(const StsSeries *series);
