/* Adds up like chains, within groups such as causes or findings, to tell each group's costliest. */
#pragma once

#include "sts-chain.h"

typedef struct _StsChainTally StsChainTally;

StsChainTally *sts_chain_tally_new(const StsCapture *capture);
/* One that only tells the costliest. It keeps no chain's waits, but walks to them again for that. */
StsChainTally *sts_chain_tally_new_brief(const StsCapture *capture);
void sts_chain_tally_free(StsChainTally *self);

/* Within an StsChainFunc of @chain. Groups are numbered from 0. */
void sts_chain_tally_add(StsChainTally *self, guint32 group, StsChain *chain, const StsChainEnd *end);

/* The same for several stretches of @total time, of which @end is the first of the longest. */
void sts_chain_tally_add_several(StsChainTally *self, guint32 group, StsChain *chain, const StsChainEnd *end,
                                 StsTime total);

/* As if what was added to @other were added now. Its group g is @groups[g] here. */
void sts_chain_tally_merge(StsChainTally *self, const StsChainTally *other, const guint32 *groups);

/* NULL if nothing was added to @group. */
StsLinks *sts_chain_tally_get_costliest(const StsChainTally *self, guint32 group);

/* One kind of chain, by its longest stretch. */
typedef struct {
  StsTime time;
  const StsLink *links;
  const guint64 *hashes; /* each link's, as sts_chain_hash_link() gives it */
  guint n_links;
  gboolean is_of_several; /* its first link stands for more than one thread */
} StsTalliedChain;

/* Not for a brief tally. */
guint32 sts_chain_tally_count(const StsChainTally *self);
StsTalliedChain sts_chain_tally_get(const StsChainTally *self, guint32 index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsChainTally, sts_chain_tally_free)
