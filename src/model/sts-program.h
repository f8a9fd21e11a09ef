/* The program: a process with all its descendants. */
#pragma once

#include "sts-capture.h"

/* A new array that tells for each thread whether it belongs to @process or a descendant. With STS_NO_PROCESS,
 * every thread but the kernel's does. */
guint8 *sts_program_mark_threads(const StsCapture *capture, guint32 process);

/* The same without the wrappers' threads, unless the program has no others. */
guint8 *sts_program_mark_own_threads(const StsCapture *capture, guint32 process);

/* The process that gives the program its name: @process, or the one that it wraps. */
guint32 sts_program_find_main(const StsCapture *capture, guint32 process);

/* What no answer about a capture that has goroutines can know. */
const char *sts_program_get_goroutine_caution(void);

/* Whether @thread's process only starts or times others. */
gboolean sts_thread_is_of_wrapper(const StsCapture *capture, StsThreadId thread);
