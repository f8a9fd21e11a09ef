/* Which file each descriptor of each thread means, through open, dup, close, fork and exec. */
#pragma once

#include <stdbool.h>

#include "sts-tracker.h"

/* What one open() made. Descriptors that are duplicated or inherited share it. */
typedef struct {
  StsStringId path;            /* STS_NO_STRING where it was not recorded */
  bool special;                /* a pipe, socket or device */
  bool seems_special, is_file; /* by what calls on it did; the second outweighs the first */
  /* Where it was first seen, which names it if it has no path. */
  StsThreadId thread;
  gint32 fd; /* negative for a file that is known only as mapped memory */
} StsOpenFile;

typedef struct _StsDescriptors StsDescriptors;

StsDescriptors *sts_descriptors_new(StsCapture *capture);
void sts_descriptors_free(StsDescriptors *self);

/* Valid until the next open file is added. */
StsOpenFile *sts_descriptors_get_open_file(StsDescriptors *self, guint32 open_file);

/* The open file behind @fd; one with no path if it was opened unrecorded. @guessed, if not NULL, tells
 * whether it was taken from a thread that is only likely to share its descriptors. */
guint32 sts_descriptors_find(StsDescriptors *self, StsThreadId thread, gint32 fd, gboolean *guessed);

guint32 sts_descriptors_add_open_file(StsDescriptors *self, const StsOpenFile *open_file);
void sts_descriptors_set(StsDescriptors *self, StsThreadId thread, gint32 fd, guint32 open_file,
                         gboolean close_on_exec);
void sts_descriptors_close(StsDescriptors *self, StsThreadId thread, guint32 first_fd, guint32 last_fd);

void sts_descriptors_fork(StsDescriptors *self, StsThreadId parent, StsThreadId child);
void sts_descriptors_exec(StsDescriptors *self, StsThreadId thread);
