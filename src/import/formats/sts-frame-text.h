/* Stack frames, as perf and ftrace print them. */
#pragma once

#include "sts-importer.h"
#include "sts-scan.h"

/* No frame of a stack has this id. */
#define STS_NO_FRAME 0

/* "address function+0x10 (module)". @frame is STS_NO_FRAME where the unwinder says that it gave up. */
gboolean sts_frame_text_read_perf(StsText text, StsCapture *capture, StsFrameId *frame);

/* What follows "=>": "function+0x10/0x20 [module]", "function (address)", "/path[+0x10]" or "<address>". */
StsFrameId sts_frame_text_read_ftrace(StsText text, gboolean in_kernel, StsCapture *capture);

/* The stack that is being read. It has room for one frame more than the importer keeps, which tells of the
 * cut. */
typedef struct {
  guint length;
  StsFrameId frames[STS_MAX_STACK_DEPTH + 1];
} StsFrameList;

static inline void sts_frame_list_add(StsFrameList *self, StsFrameId frame) {
  if (frame != STS_NO_FRAME && self->length < G_N_ELEMENTS(self->frames))
    self->frames[self->length++] = frame;
}

static inline StsStackId sts_frame_list_take(StsFrameList *self, StsImporter *importer) {
  StsStackId stack = sts_importer_add_stack(importer, self->frames, self->length);

  self->length = 0;
  return stack;
}
