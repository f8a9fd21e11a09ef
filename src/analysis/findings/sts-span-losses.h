/* Time that a span's slow instances execute beyond its usual ones. */
#pragma once

#include "sts-ledger.h"

void sts_examine_spans(StsLedger *ledger);
