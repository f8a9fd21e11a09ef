/* The prefix tree of all call stacks. A stack is the id of its innermost node; following parents
 * walks outward. A parent's id is always lower than its child's. */
#pragma once

#include "sts-id-map.h"
#include "sts-strings.h"
#include "sts-table.h"

typedef guint32 StsStackId;
typedef guint32 StsFrameId;

#define STS_MAX_STACK_DEPTH 4096
#define STS_NO_STACK 0
/* The function name of a frame that has none. */
#define STS_UNKNOWN_FUNCTION "[unknown]"

typedef enum {
  STS_FRAME_PROGRAM,
  STS_FRAME_LIBRARY, /* a system library, or code of unknown origin */
  STS_FRAME_KERNEL,
} StsFrameOrigin;

typedef struct {
  StsStringId function, module;
  StsStringId file; /* the source file's whole path, as it was when the module was compiled */
  guint32 line;     /* 0 if unknown */
  StsFrameOrigin origin;
  gboolean unnamed; /* its function reads "module+0x1f00", or STS_UNKNOWN_FUNCTION */
  /* The function without a compiler's suffix; STS_NO_STRING in the kernel, the C library, start-up code and
   * the wrappers of a language's standard library. */
  StsStringId own_name;
} StsFrame;

/* A binary that frames lie in, and what became of the search for its symbols. */
typedef struct {
  StsStringId path;     /* as recorded; equal to its frames' module */
  StsStringId build_id; /* in hex, if the capture or the file has one */
  StsStringId file;     /* where the symbols came from, if anywhere */
  StsStringId
      problem; /* translated sentences: what is lacking and what to do. A resolved one can have some */
  gboolean resolved;
} StsModule;

typedef struct {
  StsTable table;
  StsStackId *parent;
  StsFrameId *frame;

  GArray *frames;  /* StsFrame */
  GArray *modules; /* StsModule; empty if the capture came with its frames named */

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

/* What to call the place where @stack waits: the program's innermost function that has a name, else a
 * library's, else the program's innermost address. STS_NO_STRING if it has none of them. */
StsStringId sts_stacks_find_own_function(const StsStacks *self, StsStackId stack);

/* Whether a frame of @stack has @function as its own name. */
gboolean sts_stacks_has_own_function(const StsStacks *self, StsStackId stack, StsStringId function);
