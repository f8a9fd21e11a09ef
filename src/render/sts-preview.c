#include "sts-preview.h"

#include "sts-first-view.h"

StsPreview *sts_preview_new(StsCapture *capture, const StsLayout *layout) {
  StsFirstView first = sts_find_first_view(capture, capture->target);
  StsLaneOptions options = {capture->target, first.folded, .sort_range = STS_ALL_TIME,
                            .revealed = STS_NO_LANE_ID, .is_hasty = TRUE};

  return g_memdup2(&(StsPreview){sts_lanes_new(capture, layout, &options), first.range}, sizeof(StsPreview));
}

void sts_preview_free(StsPreview *self) {
  sts_lanes_unref(self->lanes);
  g_free(self);
}

StsScene sts_preview_get_scene(const StsPreview *self, int width, int height, StsToggles toggles) {
  return (StsScene){
      self->lanes,           self->lanes->capture->overview, width, height, self->view, .toggles = toggles,
      .range = STS_ALL_TIME, .focused = STS_NO_LANE_ID};
}
