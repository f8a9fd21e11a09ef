/* The prefix tree of all call stacks. A stack is the id of its innermost node; following parents
 * walks outward. A parent's id is always lower than its child's. */
#pragma once

#include "sts-id-map.h"
#include "sts-strings.h"
#include "sts-table.h"

typedef guint32 StsStackId;
typedef guint32 StsFrameId;

#define STS_NO_STACK 0
/* The function name of a frame that has none. */
#define STS_UNKNOWN_FUNCTION "[unknown]"

typedef enum {
  STS_FRAME_PROGRAM,
  STS_FRAME_LIBRARY, /* a system library, or code of unknown origin */
  STS_FRAME_KERNEL,
} StsFrameOrigin;

typedef struct {
  StsStringId function, module, file;
  guint32 line; /* 0 if unknown */
  StsFrameOrigin origin;
} StsFrame;

typedef struct {
  StsTable table;
  StsStackId *parent;
  StsFrameId *frame;

  GArray *frames; /* StsFrame */

  /* Only until sts_stacks_seal(). */
  GHashTable *frame_ids;
  StsIdMap children;
} StsStacks;

void sts_stacks_init(StsStacks *self);
void sts_stacks_clear(StsStacks *self);
void sts_stacks_seal(StsStacks *self);

StsFrameId sts_stacks_add_frame(StsStacks *self, const StsFrame *frame);

/* The stack in which @outer calls @frames, which are given innermost first. */
StsStackId sts_stacks_add(StsStacks *self, StsStackId outer, const StsFrameId *frames, guint n_frames);

/* The stack in which @outer calls @inner. */
StsStackId sts_stacks_join(StsStacks *self, StsStackId outer, StsStackId inner);

/* The innermost frame of @stack, which must not be STS_NO_STACK. */
static inline const StsFrame *sts_stacks_top(const StsStacks *self, StsStackId stack) {
  return &g_array_index(self->frames, StsFrame, self->frame[stack]);
}

/* @stack without its innermost kernel and library frames. Where that leaves nothing, without its
 * kernel frames only, and where that leaves nothing, whole. */
StsStackId sts_stacks_skip_system(const StsStacks *self, StsStackId stack);
