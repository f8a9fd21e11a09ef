/* The sites of one file that serve one purpose. */
#pragma once

#include "sts-probed-binary.h"
#include "sts-site.h"

typedef enum {
  STS_PLAN_FUNCTION,
  STS_PLAN_USDT,
  STS_PLAN_FRAME,        /* a present call, or the function that stands for one */
  STS_PLAN_LOOKUP,       /* gives the address of a present call that is not exported */
  STS_PLAN_DISPLAY_WAIT, /* waits for the display server, which is no rest */
  STS_PLAN_UNWINDING,    /* ends calls that do not return */
  STS_PLAN_GATE,         /* tells that its file is loaded, and ready for another plan */
  STS_PLAN_RETURN,       /* where a function of another plan, which jumps away, has been called from */
} StsPlanKind;

typedef struct StsPlan {
  StsPlanKind kind;
  char *name;
  GArray *sites;           /* StsSite */
  StsProbedBinary *binary; /* until it is ordered */
  struct StsPlan *gated;   /* owned */
  struct StsPlan *served;  /* borrowed, by a STS_PLAN_RETURN */
  guint64 inode;
  gboolean is_dropped;
  guint64 n_unended,
      n_cut; /* calls whose end was not seen, and those that were seen only until they jumped away */
} StsPlan;

StsPlan *sts_plan_new(StsPlanKind kind, const char *name, StsProbedBinary *binary);
StsPlan *sts_plan_copy(const StsPlan *self);
void sts_plan_free(StsPlan *self);

/* Those of all its sites. */
guint32 sts_plan_get_roles(const StsPlan *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsPlan, sts_plan_free)
