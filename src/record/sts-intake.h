/* Takes the helper's records from its pipe, and gathers them for the journal. */
#pragma once

#include "sts-held-binaries.h"
#include "sts-process-roots.h"
#include "sts-runtime-watch.h"
#include "sts-span-probes.h"

typedef struct {
  GByteArray *records; /* whole ones; the caller empties it */
  StsTime time;        /* of the latest record so far */
  gboolean is_ready, is_over;
  char *failure;   /* the helper's own words, if it gave up */
  char *survivors; /* the processes that it has last said it waits for; the caller may take this */
  StsProcessRoots *roots;
  StsHeldBinaries *binaries;
  StsRuntimeWatch *runtimes;
  StsSpanProbes *spans; /* the caller sets it before the first read */

  GByteArray *unread;
  gboolean has_told_denial;
} StsIntake;

void sts_intake_init(StsIntake *self);
void sts_intake_clear(StsIntake *self);

/* A record of the recorder's own. */
void sts_intake_add_text(StsIntake *self, StsRecordType type, const char *text);

/* Reads once from @fd, which must be readable. */
void sts_intake_read(StsIntake *self, int fd);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsIntake, sts_intake_clear)
