/* Tells from the binaries that a process maps which runtime it has, and has that read. This runs
 * as the user. */
#pragma once

#include "sts-held-binaries.h"

typedef struct _StsRuntimeWatch StsRuntimeWatch;

/* Borrows @roots. */
StsRuntimeWatch *sts_runtime_watch_new(StsProcessRoots *roots);
void sts_runtime_watch_free(StsRuntimeWatch *self);

/* Every record passes here before it is appended to @records, where this can put others ahead of it. */
void sts_runtime_watch_learn(StsRuntimeWatch *self, StsHeldBinaries *held, const StsAnyRecord *record,
                             GByteArray *records);

/* After each batch of records. It can append more, where the last one went. */
void sts_runtime_watch_catch_up(StsRuntimeWatch *self);

/* Sends what has come of them to the helper's input, @fd, as far as that has room. */
void sts_runtime_watch_send_orders(StsRuntimeWatch *self, int fd);
