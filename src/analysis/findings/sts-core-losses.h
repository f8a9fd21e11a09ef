/* Time that the program's threads lose to others on their cores. */
#pragma once

#include "sts-ledger.h"

void sts_examine_readiness(StsLedger *ledger);

/* For how much of @end, in which a thread is ready that @waiter waits for, threads less urgent than the
 * waiter keep it from its core, as it is itself. */
StsTime sts_measure_inversion(StsLedger *ledger, StsElement waiter, const StsChainEnd *end);
