/* Turns the ids that packets give for processes and threads into the capture's, and reads the process trees
 * that relate them. A program in a PID namespace knows only its ids in there, while the kernel's events have
 * the root namespace's. Kernels other than Linux have ids of 64 bits. */
#pragma once

#include "sts-importer.h"
#include "sts-wire.h"

typedef struct _StsTaskIds StsTaskIds;

StsTaskIds *sts_task_ids_new(StsImporter *importer);
void sts_task_ids_free(StsTaskIds *self);

/* A ProcessTree and a GenericKernelProcessTree. All come before the first id is resolved. */
void sts_task_ids_add_tree(StsTaskIds *self, StsText tree);
void sts_task_ids_add_generic_tree(StsTaskIds *self, StsText tree);

/* For the id in a generic kernel's event: 0 for an idle thread, and a stand-in for one that is too wide. */
gint32 sts_task_ids_narrow(StsTaskIds *self, guint64 id);

/* For ids that the process @writer gave, by the packet's trusted_pid; 0 if that is unknown. */
StsGivenId sts_task_ids_resolve_process(const StsTaskIds *self, gint32 writer, gint64 pid);
StsGivenId sts_task_ids_resolve_thread(const StsTaskIds *self, gint32 writer, StsGivenId pid, gint64 tid);

void sts_task_ids_report(const StsTaskIds *self);

/* The first word of a command line, without its folders. */
StsStringId sts_name_program(StsText command, StsStrings *strings);
