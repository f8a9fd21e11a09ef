/* Threads that do jobs for one owner, who waits for each result when it needs it. Whatever depends on order
 * is thus left to the owner, and no answer depends on the number of threads.
 *
 * Threads start only when jobs queue up, and an owner who would have to wait does jobs itself. */
#pragma once

#include <glib.h>

typedef struct _StsWorkers StsWorkers;
typedef struct _StsJob StsJob;

/* The first member of a struct that holds the job's input and output. From sts_workers_submit() until
 * sts_workers_wait(), that struct belongs to @run. */
struct _StsJob {
  void (*run)(StsJob *self);

  StsJob *next;
  gboolean is_pending;
};

/* How many threads a load uses, the owner's included: STALLSCOPE_THREADS, or else one for each core that the
 * process may run on, up to eight. */
guint sts_workers_count_threads(void);

/* How many bytes of input make a job: STALLSCOPE_BLOCK_SIZE, with which tests cut small inputs into many. */
gsize sts_workers_get_block_size(void);

/* For a thread that the UI thread starts, in place of a name for g_thread_new(). That one would be freed by
 * the new thread, whose arrays would then grow from it within the UI thread's heap, and hold its lock. */
void sts_workers_name_thread(const char *name);

/* Lowers the priority of the calling thread, and of the workers that it starts, below the UI thread's. That
 * cannot be taken back, so the thread must not be a pool's. */
void sts_workers_give_way(void);

StsWorkers *sts_workers_new(void);

/* A query has no thread that everything passes through, so it uses up to 64. */
guint sts_workers_count_query_threads(void);
StsWorkers *sts_workers_new_for_query(void);

/* Waits for the jobs that have begun, and drops the others. */
void sts_workers_free(StsWorkers *self);

/* Jobs begin in the order in which they are submitted. */
void sts_workers_submit(StsWorkers *self, StsJob *job);
void sts_workers_wait(StsWorkers *self, StsJob *job);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsWorkers, sts_workers_free)
