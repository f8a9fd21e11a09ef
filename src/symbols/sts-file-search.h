/* Finds the very binary that was recorded, and its debug information. docs/symbols.md lists the places. */
#pragma once

#include "sts-code-mapping.h"
#include "sts-debuginfod.h"
#include "sts-elf-file.h"
#include "sts-file-stamp.h"

typedef struct {
  const char *const *dirs; /* never NULL */
  gint64 recorded_at;
  gboolean is_own_recording;
  char *kernel_release;      /* of the recording, or NULL */
  StsDebuginfod *debuginfod; /* or NULL */
} StsFileSearch;

/* NULL if it is not found. @problem then says why and what to do; it is also set for a file that had to
 * be taken on trust. */
StsElfFile *sts_file_search_find_binary(const StsFileSearch *self, const StsMapping *mapping, char **problem);

/* The separate debug file of @binary, which was recorded at @path, or NULL. */
StsElfFile *sts_file_search_find_debug(const StsFileSearch *self, const StsElfFile *binary, const char *path);

/* A debug file with that build id: at one of @paths, which ends with NULL, or where ids are looked up. */
StsElfFile *sts_file_search_find_by_id(const StsFileSearch *self, const char *build_id,
                                       const char *const *paths);

/* The path of @leaf in the entry of perf's build-id cache. */
char *sts_perf_cache_path(const char *build_id, const char *leaf);

gboolean sts_file_search_is_running_release(const StsFileSearch *self);

/* perf keeps only the first 20 bytes of an id. @actual can be NULL. */
gboolean sts_build_ids_match(const char *recorded, const char *actual);
