/* Cuts the program's time into parts whose waits are about as much work to follow. One thread often has all
 * the waits that matter, so a cut can lie within a thread, where no instance goes across it. */
#pragma once

#include "sts-ledger.h"

/* A part runs from one of these to the next, through all the threads between. */
typedef struct {
  StsThreadId thread;
  StsTime time;
} StsPartStart;

/* A new array of those. The last one only ends the part before it. */
GArray *sts_cut_into_parts(const StsLedger *ledger);
