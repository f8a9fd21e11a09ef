/* Runs slow work off the UI thread. Each owner has a slot, in which a newer query cancels an older one. */
#pragma once

#include "sts-query-context.h"

/* Zeroed, it is empty. Its owner must cancel it before going away. */
typedef struct {
  GCancellable *cancellable; /* NULL once the query has ended */
} StsQuery;

typedef struct {
  /* On a worker thread; it may read only @job and what is immutable. It leaves its results in @job, or sets
   * @error. */
  void (*run)(gpointer job, StsQueryContext *context, GError **error);
  /* On the UI thread, unless the query was cancelled or has failed. */
  void (*finish)(gpointer owner, gpointer job);
  /* Frees what @job holds, on another thread. */
  void (*clear)(gpointer job);
  gsize job_size;

  /* Untranslated. With one, the query is shown while it is slow, and the user can stop it. */
  const char *activity;
  /* Optional: on the UI thread, instead of finish, once the user has, or with a @refusal once the query has
   * failed. */
  void (*stopped)(gpointer owner, const char *refusal);
} StsQueryType;

/* Copies @job, and takes what it holds. */
void sts_query_start(StsQuery *self, const StsQueryType *type, gpointer owner, gconstpointer job);

/* Waits until no newer query has come for @delay_ms, for work that follows a gesture. */
void sts_query_start_later(StsQuery *self, const StsQueryType *type, gpointer owner, gconstpointer job,
                           guint delay_ms);

/* For writing a file: it has no slot, and keeps @owner, a GObject, and the program alive until it ends. */
void sts_query_start_lasting(const StsQueryType *type, gpointer owner, gconstpointer job);

void sts_query_cancel(StsQuery *self);

static inline gboolean sts_query_is_pending(const StsQuery *self) {
  return self->cancellable != NULL;
}

/* Whether it has been pending for long enough that the user should be told. */
gboolean sts_query_is_slow(const StsQuery *self);

typedef struct {
  guint id;
  gpointer owner;
  const char *activity; /* translated */
  double fraction;      /* 0 if it is not known */
} StsSlowQuery;

/* The StsSlowQuerys of the whole program, oldest first. */
GArray *sts_query_list_slow(void);
void sts_query_stop(guint id);

/* Calls @callback with @object, for as long as that lives, whenever the slow queries may have changed. */
void sts_query_watch(gpointer object, GCallback callback);

/* As g_clear_pointer(), but frees on another thread, since giving back gigabytes takes many frames. */
#define sts_clear_later(pointer, free_func) \
  sts_free_later(g_steal_pointer(pointer), (GDestroyNotify)(free_func))
void sts_free_later(gpointer data, GDestroyNotify free_func);

/* How many queries of the whole program are waiting, running or being freed. */
guint sts_query_count_unfinished(void);
