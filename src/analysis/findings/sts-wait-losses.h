/* Time that the program's threads lose in waits that are no idling. */
#pragma once

#include "sts-ledger.h"

void sts_examine_waits(StsLedger *ledger);

/* The waits on the critical path of a program that runs to its end, within the ledger's range: the joins and
 * waits for children, and the wait that they lead to. */
StsThreadTime *sts_find_critical_waits(StsLedger *ledger);
