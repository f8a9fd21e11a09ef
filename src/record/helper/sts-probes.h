/* The BPF programs, loaded and attached. Everything hangs on this process's descriptors, so the kernel takes
 * it all away however the process ends. */
#pragma once

#include "sts-place.h"
#include "sts-uprobes.h"

typedef struct {
  gboolean syscalls, switch_stacks, all_stacks, other_stacks, kernel_symbols;
  int sample_rate;      /* Hz; 0 for none */
  int buffer_mebibytes; /* a power of two */
  gint64 token;         /* with which a command announces itself, or 0 */
  int pid;              /* or else the process to attach to, or 0 */
  StsCgroupId cgroup;   /* or else this */
} StsProbeSettings;

typedef struct _StsProbes StsProbes;

/* They start switched off. What the kernel lacks, short of the scheduler's events, is a warning in the
 * stream. */
StsProbes *sts_probes_new(const StsProbeSettings *settings, GError **error);
void sts_probes_free(StsProbes *self);

typedef struct {
  int pid;
  char name[16];
} StsLivingTarget;

/* The processes of the target. Their children join, and those that exit leave, on their own. */
void sts_probes_add_target(StsProbes *self, int pid, const char *name);
void sts_probes_remove_target(StsProbes *self, int pid);
gboolean sts_probes_has_target(StsProbes *self, int pid);

/* The process id of each thread that is in the cgroup or below it. */
GArray *sts_probes_list_members(StsProbes *self);
gboolean sts_probes_is_cgroup_removed(StsProbes *self);

/* The command that has given the handshake token and has not slept since, or 0. */
int sts_probes_get_awaited(StsProbes *self);

/* Fills in up to @room of them, and returns how many: 0 only if all have ended. */
guint sts_probes_list_targets(StsProbes *self, StsLivingTarget *living, guint room);

/* Adds to the stream what each thread of an attached target is doing. Only before the first drain. */
void sts_probes_find_threads(StsProbes *self);

/* As sts_uprobes_add_plan(). From then on, the birth of a process cannot wait. */
void sts_probes_add_plan(StsProbes *self, const StsProbeOrder *order, int file, GArray *sites);
StsUprobes *sts_probes_get_uprobes(StsProbes *self);

void sts_probes_add_runtime(StsProbes *self, const StsRuntimeOrder *order);

/* For poll(), which a record that cannot wait interrupts. */
int sts_probes_get_fd(StsProbes *self);

void sts_probes_set_enabled(StsProbes *self, gboolean enabled);

/* Moves records to the stream until that is full. Returns whether more are waiting. */
gboolean sts_probes_drain(StsProbes *self);

/* Adds the losses that no later event has told of. */
void sts_probes_report_losses(StsProbes *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsProbes, sts_probes_free)
