/* The timeline as it first appears, for a capture that may not be checked yet; see sts-spot-check.h. */
#pragma once

#include "sts-scene.h"

typedef struct {
  StsLanes *lanes;
  StsRange view;
} StsPreview;

/* Neither this nor painting it takes longer for more events. */
StsPreview *sts_preview_new(StsCapture *capture, const StsLayout *layout);
void sts_preview_free(StsPreview *self);

/* It is for sts_paint() only: nothing in it may be picked or selected. */
StsScene sts_preview_get_scene(const StsPreview *self, int width, int height, StsToggles toggles);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsPreview, sts_preview_free)
