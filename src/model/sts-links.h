/* A chain of waits as answers tell it, from the victim to the culprit. */
#pragma once

#include "sts-element.h"
#include "sts-waits.h"

typedef struct {
  StsElement element; /* a stall or a run; only its thread, where that thread's time is unknown */
  StsStringId function;
  StsStackId stack;
  gboolean is_running; /* and then it has no wait */
  StsWait wait;
  gboolean has_others;     /* like waits were on other files than this one */
  gboolean is_inferred;    /* whom it waits for is a guess */
  StsThreadId core_holder; /* of a wait for a core; can be STS_IDLE, STS_INTERRUPT or STS_NO_THREAD */
} StsLink;

/* Of a longer chain, the middle is left out. */
#define STS_MAX_LINKS 12

/* One block, for g_free(). */
typedef struct {
  StsTime time; /* that was spent in chains like it */
  guint n_links;
  StsLink links[];
} StsLinks;

static inline const StsLink *sts_links_get_last(const StsLinks *self) {
  return &self->links[self->n_links - 1];
}

static inline gboolean sts_links_are_inferred(const StsLinks *self) {
  for (guint i = 0; i < self->n_links; i++)
    if (self->links[i].is_inferred)
      return TRUE;
  return FALSE;
}
