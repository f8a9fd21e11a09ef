/* The frames of a sample: from its call chain, its copy of the user stack, or its address alone. */
#pragma once

#include "sts-perf-layouts.h"
#include "sts-symbols.h"

typedef enum {
  STS_PERF_FAMILY_UNTOLD,
  STS_PERF_FAMILY_X86,
  STS_PERF_FAMILY_ARM,
  STS_PERF_FAMILY_OTHER
} StsPerfFamily;

typedef struct {
  StsSymbols *symbols;
  StsPerfFamily family;
  gboolean chains_point_at_calls; /* simpleperf has already stepped back from each return address */
  GArray *frames;                 /* StsFrameId, innermost first */
  guint64 n_too_deep;             /* stacks that went on beyond a full snapshot */
  guint64 n_not_unwound;          /* snapshots of a processor that is not known */
} StsPerfStacks;

/* @machine is what "uname -m" prints. */
StsPerfFamily sts_perf_family_parse(const char *machine);

/* Appends to the frames. @misc is the record's. */
void sts_perf_stacks_read(StsPerfStacks *self, const StsPerfFields *sample, guint16 misc);
