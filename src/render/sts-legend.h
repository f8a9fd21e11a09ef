/* What the colours mean: a picture's legend, and the shares in the window's. */
#pragma once

#include "sts-canvas.h"
#include "sts-scene.h"

/* Whole percents for @n_times @times, which add up to 100 unless all are 0. Those that lose most by rounding
 * down get what is left over. */
void sts_legend_share_out(const StsTime *times, guint n_times, guint *percents);

/* It names what the scene's lanes have within its view. */
int sts_legend_measure(const StsScene *scene);
void sts_legend_paint(const StsScene *scene, StsCanvas *canvas);
