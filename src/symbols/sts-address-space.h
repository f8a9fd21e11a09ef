/* The executable mappings of each process. A forked process starts with its parent's. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 start, end, offset;
  gpointer binary;
} StsRegion;

typedef struct _StsAddressSpaces StsAddressSpaces;

StsAddressSpaces *sts_address_spaces_new(void);
void sts_address_spaces_free(StsAddressSpaces *self);

/* Replaces whatever @region overlaps. It must not be empty. */
void sts_address_spaces_map(StsAddressSpaces *self, gint32 pid, const StsRegion *region);
void sts_address_spaces_fork(StsAddressSpaces *self, gint32 parent_pid, gint32 child_pid);
void sts_address_spaces_clear(StsAddressSpaces *self, gint32 pid);

/* The binary that is mapped there, and in @offset the place in it; else NULL. */
gpointer sts_address_spaces_find(StsAddressSpaces *self, gint32 pid, guint64 address, guint64 *offset);

/* The last region that starts at or before @address. Returns FALSE if there is none. */
gboolean sts_address_spaces_find_before(StsAddressSpaces *self, gint32 pid, guint64 address,
                                        StsRegion *region);
