/* What Android's simpleperf adds to perf.data: above all the names of the sampled functions, since the
 * device's binaries are seldom at hand. */
#pragma once

#include "sts-perf-stacks.h"

/* Passes by a feature that is not simpleperf's. Returns how many of its entries are damaged. */
guint64 sts_simpleperf_read_feature(guint64 feature, StsBinary bytes, StsPerfLayouts *layouts,
                                    StsPerfStacks *stacks);

void sts_simpleperf_read_record(const StsPerfRecord *record, StsPerfLayouts *layouts, StsSymbols *symbols);
