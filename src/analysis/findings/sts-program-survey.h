/* What the findings need to know of the program as a whole. */
#pragma once

#include "sts-program.h"

enum { STS_LOAD_BINS = 1 << 14 };

typedef struct {
  const StsCapture *capture;
  guint8 *has_thread; /* with the wrappers */
  StsThreadId root;   /* its first process's main thread, if that runs to its end; else STS_NO_THREAD */
  StsTime *executed;  /* for each thread */
  guint8 *has_started_threads;              /* likewise; within its own process */
  gint16 lowest_priority, highest_priority; /* the numbers, of all threads that left a core */

  /* Private. */
  StsThreadId *early_workers; /* for each thread, the busiest that it created and that ended well before it */
  GArray *births, *deaths;    /* StsTime, sorted, of all but the wrappers */
  StsTime *load;              /* the program's execution before each bin */
  StsTime bin_width;
} StsProgram;

void sts_program_init(StsProgram *self, const StsCapture *capture, guint32 target);
void sts_program_clear(StsProgram *self);

/* Whether the capture has the thread's exit. */
gboolean sts_thread_has_ended(const StsThread *thread);

/* Whether @thread does a part of some work, beside its creator or a sibling. */
gboolean sts_program_shares_work(const StsProgram *self, StsThreadId thread);

/* How many of its threads live at @time, wrappers aside. */
guint32 sts_program_count_alive(const StsProgram *self, StsTime time);

/* About how many of its threads run during @range, on average. */
double sts_program_measure_load(const StsProgram *self, StsRange range);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsProgram, sts_program_clear)
