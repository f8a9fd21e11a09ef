/* The way to any file of a recorded process: through its own root, which is held beyond its end. This runs as
 * the user, so the kernel gives the root only of a process that they may trace. */
#pragma once

#include "sts-journal-records.h"

typedef struct _StsProcessRoots StsProcessRoots;

StsProcessRoots *sts_process_roots_new(void);
void sts_process_roots_free(StsProcessRoots *self);

/* Takes every record, before anything else does. */
void sts_process_roots_watch(StsProcessRoots *self, const StsAnyRecord *record);

typedef struct {
  int fd;                     /* borrowed until the next record; -1 if it is not to be had */
  guint number;               /* differs from root to root */
  gboolean is_own, is_denied; /* it is the recorder's too; the user may not trace the process */
} StsProcessRoot;

StsProcessRoot sts_process_roots_get(StsProcessRoots *self, int pid);

/* The regular file that @pid sees at @path, open for reading; or -1. It can be asked until the record of the
 * process's end has been dealt with. */
int sts_process_roots_open(StsProcessRoots *self, int pid, const char *path);

/* The id that the process knows itself by, as in the name of its perf map. */
int sts_process_roots_get_inner_pid(StsProcessRoots *self, int pid);

/* A live thread's id in its innermost container, from /proc; else @tid. */
int sts_read_inner_id(int tid);
