/* How things are named for people, the same in the window and on the command line. Each label is one
 * line of plain text with no control characters, and is the caller's to free. */
#pragma once

#include "sts-element.h"

/* @text with its control characters spelled out, as in "\x1b". */
char *sts_label_text(const char *text);

/* "AppMain (144)", "Idle", "Interrupt" or "Unknown". */
char *sts_label_thread(const StsCapture *capture, StsThreadId thread);

/* Takes @label, and puts "Probably:" in front of it if it @is_inferred. */
char *sts_label_guess(char *label, gboolean is_inferred);

/* That label for who readied the stall after run @row. */
char *sts_label_readier(const StsCapture *capture, const StsRuns *runs, guint32 row);

/* "framelab (144)". */
char *sts_label_process(const StsCapture *capture, guint32 process);

/* "wait_for_texture ← run_frame ← main (in sem_wait)": the program's innermost frames, and what they called.
 */
char *sts_label_stack(const StsCapture *capture, StsStackId stack);

/* The program's innermost function, which the capture owns; "" if there is no stack. */
const char *sts_stack_get_function(const StsCapture *capture, StsStackId stack);

/* "Mutex · 12.90 ms": its wait reason, or else its category. */
char *sts_label_stall(const StsCapture *capture, StsElement stall);
const char *sts_label_wait(const StsRuns *runs, guint32 row);

/* "Unwait, increment +1" where the scheduler tells it, else "Priority changed by -20". */
char *sts_label_adjustment(const StsRuns *runs, guint32 row);

/* In the words of the capture's system. */
const char *sts_label_state(const StsCapture *capture, StsState state);

/* The last part of @path, within it. */
const char *sts_path_get_name(const StsCapture *capture, const char *path);

/* "426.500 ms": since the capture's start. */
char *sts_label_time(const StsCapture *capture, StsTime time);

/* "412.0 ms – 452.0 ms". */
char *sts_label_range(const StsCapture *capture, StsRange range);

char *sts_label_bytes(gint64 bytes);

/* "45.0%", and "<0.1%" for a share that would round to nothing. */
char *sts_label_percent(double percent);

static inline double sts_percent(StsTime part, StsTime whole) {
  return whole > 0 ? 100.0 * (double)part / (double)whole : 0;
}

/* Whether there is a target, and @thread is not part of it. */
gboolean sts_thread_is_foreign(const StsCapture *capture, guint32 target, StsThreadId thread);
