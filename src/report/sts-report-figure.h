/* A report's pictures of the timeline, each in light and in dark. */
#pragma once

#include "sts-page.h"

/* Of the selected time. */
void sts_page_add_overview(StsPage *self);

/* Of @element with its path, if it has one; of @range for STS_NO_ELEMENT. */
void sts_page_add_figure(StsPage *self, StsElement element, StsRange range, const char *caption);

/* A table of what @element's time went to, if it has a path. */
void sts_page_add_causes(StsPage *self, StsElement element);
