#include "sts-program.h"

guint8 *sts_program_mark_threads(const StsCapture *capture, guint32 process) {
  guint8 *marks = g_new0(guint8, capture->threads->len + 1);

  /* A thread comes after its creator. */
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    marks[id] = process == STS_NO_PROCESS ? thread->kind != STS_KIND_KERNEL
                                          : thread->process == process ||
                                                (sts_is_thread(thread->creator) && marks[thread->creator]);
  }
  return marks;
}
