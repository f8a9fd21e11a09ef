/* A report while it is being written, and its parts. */
#pragma once

#include "sts-first-view.h"
#include "sts-paint.h"
#include "sts-report-subject.h"

typedef struct {
  const StsReport *report;
  StsCapture *capture;
  StsQueryContext *context;
  StsOverview *overview;
  StsSeries *series;
  GString *html;
  StsCanvas *canvas;
  StsFirstView first_view;
  StsBlamed blamed;
  StsLanes *lanes; /* of the last picture, whose digests the next takes over */
  GError *failure; /* of the first picture that could not be painted */
} StsPage;

/* @format is HTML. The arguments are plain text, and are escaped: nothing from a capture goes in any other
 * way. */
void sts_page_add(StsPage *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A table's cell with a bar, which is @part of @whole. */
void sts_page_add_share(StsPage *self, StsTime part, StsTime whole);

/* Nothing for STS_NO_STACK. */
void sts_page_add_stack(StsPage *self, StsStackId stack, gboolean is_open);
