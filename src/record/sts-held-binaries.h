/* Holds on to the binaries that were mapped, which can be replaced or deleted before the recording is saved.
 * This runs as the user: the helper opens none of them, so that it lends nobody its rights. */
#pragma once

#include "sts-file-stamp.h"
#include "sts-journal-records.h"

typedef struct _StsHeldBinaries StsHeldBinaries;

StsHeldBinaries *sts_held_binaries_new(void);
void sts_held_binaries_free(StsHeldBinaries *self);

/* Takes a record of either kind of mapping. If the very file is still to be had, the record gets its build
 * id. */
void sts_held_binaries_identify(StsHeldBinaries *self, StsAnyRecord *record);

/* Of an STS_RECORD_FILE_MAPPING. */
static inline StsFileStamp sts_get_mapped_stamp(const StsAnyRecord *record) {
  return (StsFileStamp){record->mapping.inode, record->mapping.file_size, record->file_mapping.modified_at};
}

/* A handle that reads nothing, for the very file of an STS_RECORD_FILE_MAPPING; or -1. */
int sts_held_binaries_open_mapped(const StsAnyRecord *record);

/* A symbol folder with those that are no longer at their paths, which lasts as long as @self. NULL if there
 * are none. */
const char *sts_held_binaries_lay_out(StsHeldBinaries *self);

/* The same, but it looks at the files again only if there are new ones. */
const char *sts_held_binaries_lay_out_new(StsHeldBinaries *self);
