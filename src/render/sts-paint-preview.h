#pragma once

#include "sts-canvas.h"
#include "sts-preview.h"

/* Laid out like the timeline, and paler. Sizes are in logical pixels. */
void sts_paint_preview(const StsPreview *preview, StsCanvas *canvas, int width, int height);
