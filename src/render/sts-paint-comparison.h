/* What a timeline shows more of while it is compared with another. */
#pragma once

#include "sts-canvas.h"
#include "sts-scene.h"
#include "sts-thread-changes.h"

/* Before @self is shared: gives each thread of its program the hue that its counterpart has in @model. */
void sts_lanes_copy_hues(StsLanes *self, const StsLanes *model);

/* Over a painted scene: a line at @anchor, where the two are aligned, and unless @changes is NULL, a note on
 * each thread whose time has changed. */
void sts_paint_comparison(const StsScene *scene, StsTime anchor, const StsThreadChange *changes,
                          StsCanvas *canvas);

/* Red for a rise and blue for a fall, as in a flame graph of changes. */
static inline StsColor sts_palette_get_change(const StsPalette *palette, StsTime change) {
  return change > 0 ? palette->context_switch : palette->accent;
}
