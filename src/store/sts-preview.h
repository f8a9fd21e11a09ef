/* A rough picture of a native file, to look at while the file is being checked. It is what the file's
 * summaries claim. None of their values serves as a place or a count, and each is brought into range, so any
 * bytes give some picture, in a time that does not depend on the events. It has no figure. */
#pragma once

#include "sts-overview.h"

enum { STS_PREVIEW_COLUMNS = STS_OVERVIEW_BINS / 2, STS_PREVIEW_MAX_LANES = 24, STS_PREVIEW_WHOLE = 255 };

/* Shares are of STS_PREVIEW_WHOLE. */
typedef struct {
  char *name;
  guint8 shares[STS_PREVIEW_COLUMNS][STS_CATEGORY_EXECUTION + 1]; /* a column's make no more than a whole */
} StsPreviewLane;

typedef struct {
  guint8 activity[STS_PREVIEW_COLUMNS];
  guint n_lanes; /* the program's threads that have the most runs */
  StsPreviewLane lanes[STS_PREVIEW_MAX_LANES];
} StsPreview;

/* Only @capture's objects need be sound. @overview can be NULL. */
StsPreview *sts_preview_new(const StsCapture *capture, const StsOverview *overview);
void sts_preview_free(StsPreview *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsPreview, sts_preview_free)
