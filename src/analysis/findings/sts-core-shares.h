/* Some wait for a core is normal. It is a finding only as a share of the time in which threads ran or were
 * ready. */
#pragma once

#include "sts-ledger.h"

static inline gboolean sts_ledger_counts_readiness_of(const StsLedger *ledger, StsThreadId id) {
  return ledger->program->has_thread[id] && !sts_thread_is_of_wrapper(ledger->capture, id);
}

/* Fills in the ledger's times of readiness from the blocks' totals. */
void sts_core_shares_measure(StsLedger *ledger);

/* Whether the readiness that is not examined yet can still bring a finding to its share. */
gboolean sts_core_share_is_in_reach(const StsLedger *ledger);

/* Once all losses on cores are booked. */
void sts_core_shares_add_up_strangers(StsLedger *ledger);

/* For a finding of cores that are taken, or of too many threads. */
gboolean sts_core_share_matters(const StsLedger *ledger, const StsFinding *finding);
