/* What Element Details and tooltips say about an element. All text is plain, and ready to show. */
#pragma once

#include "sts-cards.h"

typedef struct {
  const char *title;
  int category;  /* the StsCategory of a run or stall, else -1 */
  GArray *cards; /* StsCard */
} StsDetails;

/* Threads outside process @target get their process named. @time is where the element was clicked. */
StsDetails *sts_details_new(const StsCapture *capture, guint32 target, StsElement element, StsTime time);
void sts_details_free(StsDetails *self);

/* A few lines, for a tooltip. */
char *sts_details_summarize(const StsDetails *self, const StsCapture *capture);

/* Every card with its stack, for the clipboard. */
char *sts_details_to_text(const StsDetails *self, const StsCapture *capture);

/* A frame a line, innermost first, with its module and source line. */
char *sts_stack_to_text(const StsCapture *capture, StsStackId stack);

/* "framelab.c:139" where the frame has a source line, else its module's name. */
char *sts_frame_label_place(const StsCapture *capture, const StsFrame *frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsDetails, sts_details_free)
