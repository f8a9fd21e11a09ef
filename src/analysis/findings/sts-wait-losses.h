/* Time that the program's threads lose in waits that are no idling. */
#pragma once

#include "sts-ledger.h"

void sts_examine_waits(StsLedger *ledger);
