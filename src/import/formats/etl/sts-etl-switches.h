/* What happens on the cores: context switches, single and in batches, readied threads, and samples. */
#pragma once

#include "sts-etl-stacks.h"

typedef struct _StsEtlSwitches StsEtlSwitches;

/* Adds a record for each switch of a batch. Returns whether the batch was whole. */
gboolean sts_etl_add_switch_batch(StsEtlLog *log, const StsEtlRecord *header, StsBinary payload);

StsEtlSwitches *sts_etl_switches_new(StsEtlLog *log, StsEtlTasks *tasks, StsEtlStacks *stacks);
void sts_etl_switches_free(StsEtlSwitches *self);

/* Before the survey: fills in what a batch leaves to be told from the switches around it. */
void sts_etl_switches_link(StsEtlSwitches *self);

void sts_etl_switches_survey(StsEtlSwitches *self, const StsEtlRecord *record);
void sts_etl_switches_replay(StsEtlSwitches *self, const StsEtlRecord *record);

/* After each record of the replay, and after the last. The kernel's session can stop seconds before the
 * others, and what the threads did after that is unknown. */
void sts_etl_switches_follow(StsEtlSwitches *self);
void sts_etl_switches_finish(StsEtlSwitches *self);
