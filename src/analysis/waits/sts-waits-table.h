/* The lost time as tables. */
#pragma once

#include "sts-result-table.h"
#include "sts-wait-tally.h"

/* A row for each of the tally's resources, or of its edges, in the same order. */
StsResultTable *sts_waits_table_new(StsWaitTally *tally);
StsResultTable *sts_wait_edges_table_new(StsWaitTally *tally);

/* Of a table of resources; it lives as long as that. */
const StsWaitTally *sts_waits_table_get_tally(const StsResultTable *table);

/* "inventory", or "In update_armor". */
char *sts_awaited_label(const StsCapture *capture, const StsAwaited *awaited);

/* "Σ 212 ms lost, summed over 3 threads". */
char *sts_wait_tally_describe(const StsWaitTally *tally);

/* Why it has no rows. */
const char *sts_wait_tally_explain_empty(const StsWaitTally *tally);
