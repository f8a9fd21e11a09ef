/* Finds the very file that a process has mapped, with the user's rights. */
#pragma once

#include "sts-file-stamp.h"
#include "sts-process-roots.h"

/* What an STS_RECORD_SOURCE has told of a file that is mapped under another root. */
typedef struct {
  guint64 device;
  char path[]; /* from the top of that file system */
} StsFileSource;

typedef struct {
  const StsMappingRecord *mapping;
  const char *path;
  StsFileStamp stamp;
  StsProcessRoot root;
  const StsFileSource *source; /* or NULL */
} StsMappedFile;

/* A handle that reads nothing, or -1. */
int sts_mapped_file_find(const StsMappedFile *self);

/* The same for the folder that holds the source as the root held the file: an image's layer, or the folder
 * that the container was made of. */
int sts_mapped_file_find_layer(const StsMappedFile *self);

gboolean sts_fd_lies_on(int fd, long file_system);
