/* What an ELF file says of a further one that holds its debug information, and the search for that in a
 * container. */
#pragma once

#include "sts-elf-file.h"

#define STS_SYSTEM_DEBUG_DIR "/usr/lib/debug"

typedef struct {
  char *build_id; /* or NULL, and then the checksum tells */
  char *name;     /* or NULL */
  guint32 checksum;
} StsDebugLink;

/* Of a binary's separate debug file, and of the file that dwz has made for several. NULL if it names none. */
StsDebugLink *sts_debug_link_new(const StsElfFile *binary);
StsDebugLink *sts_debug_link_new_shared(const StsElfFile *file);
void sts_debug_link_free(StsDebugLink *self);

gboolean sts_debug_link_matches(const StsDebugLink *self, const StsElfFile *file);

/* In a symbol folder, the file of this name is taken for it. */
char *sts_debug_link_to_held_name(const StsDebugLink *self);

/* Opens it within the folder @root, where the file that names it lies at @path. @found_at is then its own
 * path there. -1 if it is not found. */
int sts_debug_link_open(const StsDebugLink *self, int root, const char *path, char **found_at);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsDebugLink, sts_debug_link_free)
