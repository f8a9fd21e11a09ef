/* Time that is lost to files. */
#pragma once

#include "sts-ledger.h"

/* Finds out whether small reads and syncs are many, and books what file operations execute. */
void sts_examine_file_operations(StsLedger *ledger);

/* What to book for a wait for the disk at @link. */
StsLoss sts_judge_disk_wait(const StsLedger *ledger, const StsLink *link);
