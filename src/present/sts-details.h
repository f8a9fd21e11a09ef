/* What Element Details and tooltips say about an element. All text is plain, and ready to show. */
#pragma once

#include "sts-element.h"

typedef struct {
  char *label, *value;
  StsElement link; /* what the value leads to, if anything */
} StsDetail;

typedef struct {
  StsDetail heading; /* the first card has none */
  GArray *details;   /* StsDetail */
  gboolean expanded; /* at first */

  StsStackId stack;
  gboolean stack_is_borrowed; /* an interrupt's: its outer frames are those of what it interrupted */
  const char *missing_stack;  /* where a stack belongs but none was recorded: how to record one */

  /* A span's stalls are among these rows of this thread. */
  StsThreadId thread;
  guint32 first_stall, end_stall;
} StsCard;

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

/* A frame a line, innermost first, with its module and source line. */
char *sts_stack_to_text(const StsCapture *capture, StsStackId stack);

/* "framelab.c:139" where the frame has a source line, else its module's name. */
char *sts_frame_label_place(const StsCapture *capture, const StsFrame *frame);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsDetails, sts_details_free)
