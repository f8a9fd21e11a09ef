/* Runs slow work off the UI thread. Each owner has a slot, in which a newer query cancels an older one. */
#pragma once

#include <gio/gio.h>

/* Zeroed, it is empty. Its owner must cancel it before going away. */
typedef struct {
  GCancellable *cancellable;
} StsQuery;

typedef struct {
  /* On a worker thread; it may read only @job and what is immutable. It leaves its results in @job. */
  void (*run)(gpointer job, GCancellable *cancellable);
  /* On the UI thread, unless the query was cancelled. */
  void (*finish)(gpointer owner, gpointer job);
  /* Frees what @job holds, on either thread. */
  void (*clear)(gpointer job);
  gsize job_size;
} StsQueryType;

/* Copies @job, and takes what it holds. */
void sts_query_start(StsQuery *self, const StsQueryType *type, gpointer owner, gconstpointer job);

/* Waits until no newer query has come for @delay_ms, for work that follows a gesture. */
void sts_query_start_later(StsQuery *self, const StsQueryType *type, gpointer owner, gconstpointer job,
                           guint delay_ms);

void sts_query_cancel(StsQuery *self);

/* How many queries of the whole program are waiting or running. */
guint sts_query_count_unfinished(void);
