/* Keeps the plans that the recorder has ordered in the target's processes, and in their children. The kernel
 * takes milliseconds to place or remove a probe, so other threads do that. */
#pragma once

#include <glib.h>

#include "sts-helper-order.h"
#include "sts-journal.h"

typedef struct _StsUprobes StsUprobes;

/* The descriptors, of the BPF program and of its map of targets, stay the caller's. */
StsUprobes *sts_uprobes_new(int program, int targets);

/* Returns once no probe is left. */
void sts_uprobes_free(StsUprobes *self);

/* Takes @file and @sites. A process that is no target gets nothing. */
void sts_uprobes_add_plan(StsUprobes *self, const StsProbeOrder *order, int file, GArray *sites);

/* Places the plans that name no process in each of the targets @pids, which it takes, and then writes a byte
 * to @reply.
 */
void sts_uprobes_place_in_all(StsUprobes *self, GArray *pids, int reply);

/* Follows births, ends, and plans that are hit too often. */
void sts_uprobes_watch(StsUprobes *self, const StsRecord *record);

/* Adds a notice to the stream for each plan that could not be placed. */
void sts_uprobes_report(StsUprobes *self);
