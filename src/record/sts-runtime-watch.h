/* Tells from the binaries that a process maps which runtime it has, and has the helper read that. This runs
 * as the user. */
#pragma once

#include "sts-held-binaries.h"

typedef struct _StsRuntimeWatch StsRuntimeWatch;

StsRuntimeWatch *sts_runtime_watch_new(void);
void sts_runtime_watch_free(StsRuntimeWatch *self);

/* Every record passes here before it is appended to @records, where this can put others ahead of it. */
void sts_runtime_watch_learn(StsRuntimeWatch *self, StsHeldBinaries *held, const StsAnyRecord *record,
                             GByteArray *records);

/* Sends what has come of them to the helper's input, @fd, as far as that has room. */
void sts_runtime_watch_send_orders(StsRuntimeWatch *self, int fd);
