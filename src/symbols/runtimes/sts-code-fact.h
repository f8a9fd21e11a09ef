/* What is known of a stretch of generated code: the functions that stand there, and how its caller is found.
 * Every JIT compiler's tables and lists are turned into these. */
#pragma once

#include <glib.h>

/* The numbers are stored in journals. */
typedef enum {
  STS_CODE_FORGOTTEN,     /* what was said of these addresses holds no longer */
  STS_CODE_FRAME_POINTER, /* its frame is in the chain of frame pointers */
  STS_CODE_FIXED_FRAME,   /* the caller's stack pointer is frame_size above its own */
  STS_CODE_DEOPTIMIZED,   /* the true return address lies frame_size above the stack pointer */
  STS_CODE_OUTERMOST,
  STS_CODE_HOTSPOT_INTERPRETER,
  /* No machine code, but what an interpreter's frame points to. */
  STS_CODE_HOTSPOT_BYTECODE,
  STS_CODE_V8_BYTECODE,
  STS_N_CODE_FORMS,
} StsCodeForm;

typedef struct {
  guint64 start, size;
  guint64 since; /* on the capture's clock; 0 if nothing else is known to have been there before */
  StsCodeForm form;
  guint32 frame_size;
  gboolean is_glue;   /* it only passes calls on, and is shown only as the innermost frame */
  const char *frames; /* innermost first, as sts_code_frames_add() writes them */
  gsize frames_size;
} StsCodeFact;

typedef struct {
  void (*take)(const StsCodeFact *fact, gpointer data);
  gpointer data;
} StsCodeSink;

/* Passes on @fact with @frames, which can be NULL. */
void sts_code_sink_give(const StsCodeSink *self, StsCodeFact fact, const GString *frames);

typedef struct {
  const char *function;
  const char *module; /* one in square brackets is the runtime's own, and folds like a system library */
  const char *file;   /* empty or NULL if unknown */
  guint32 line;
} StsCodeFrame;

enum { STS_MAX_CODE_FRAMES_SIZE = 8000 };

/* Long names are cut, and a frame that does not fit is left out. */
void sts_code_frames_add(GString *frames, const StsCodeFrame *frame);

/* Reads the frame at @offset, and moves that past it. Returns FALSE where there is no whole one. */
gboolean sts_code_frames_next(const char *frames, gsize size, gsize *offset, StsCodeFrame *frame);

/* Where interpreters keep their state, in bytes from the frame pointer on x86-64. */
enum {
  STS_HOTSPOT_CALLER_SP_SLOT = -8,
  STS_HOTSPOT_METHOD_SLOT = -24,
  STS_HOTSPOT_BYTECODE_SLOT = -64,
  STS_V8_CONTEXT_SLOT = -8,
  STS_V8_FUNCTION_SLOT = -16,
  STS_V8_ARGUMENT_COUNT_SLOT = -24,
  STS_V8_BYTECODES_SLOT = -32,
  STS_V8_OFFSET_SLOT = -40,
};
