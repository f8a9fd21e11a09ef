/* The generated code of each process, as facts have told it: its frames, and the way to their callers. */
#pragma once

#include "sts-capture.h"
#include "sts-code-fact.h"
#include "sts-unwind.h"

typedef struct _StsGeneratedCode StsGeneratedCode;

/* Frames are added to @capture as they are needed. */
StsGeneratedCode *sts_generated_code_new(StsCapture *capture);
void sts_generated_code_free(StsGeneratedCode *self);

/* Copies @fact, which is untrusted. From its time on, it replaces what it overlaps. */
void sts_generated_code_add(StsGeneratedCode *self, gint32 pid, const StsCodeFact *fact);
void sts_generated_code_fork(StsGeneratedCode *self, gint32 parent_pid, gint32 child_pid);
void sts_generated_code_clear(StsGeneratedCode *self, gint32 pid);

typedef struct _StsProcessCode StsProcessCode;

/* What is known at @time, or NULL. A process's time never goes back. Valid until the next change. */
StsProcessCode *sts_generated_code_find(StsGeneratedCode *self, gint32 pid, guint64 time);

/* Appends the StsFrameIds at @address to @frames. Returns FALSE if it is not known. */
gboolean sts_process_code_name(StsProcessCode *self, guint64 address, GArray *frames);

typedef enum { STS_FRAME_IS_OTHERS, STS_FRAME_IS_LAST, STS_FRAME_IS_LEFT } StsFrameOutcome;

/* If @unwinder stands in code that is known, appends its frames and steps to its caller. */
StsFrameOutcome sts_process_code_step(StsProcessCode *self, StsUnwinder *unwinder, GArray *frames);

/* The same in code that has no call frame information, as V8's interpreter and helpers have none. For the
 * innermost frame, the caller has appended that code's own. */
StsFrameOutcome sts_process_code_step_in_helper(StsProcessCode *self, StsUnwinder *unwinder, GArray *frames);
