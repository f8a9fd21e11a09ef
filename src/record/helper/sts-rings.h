/* A ring for each core, read as one in the order of the records' times. A record that was complete before
 * another got its time comes first, so a stack's lines and mappings stay ahead of the events that need them.
 */
#pragma once

#include <glib.h>

#include "sts-journal.h"

typedef struct _StsRings StsRings;

/* Shares out @mebibytes, and puts the rings into the BPF map @rings_map. Returns NULL with errno set. */
StsRings *sts_rings_new(int rings_map, int bell_map, int mebibytes);
void sts_rings_free(StsRings *self);

/* For poll(), which a record that cannot wait interrupts. */
int sts_rings_get_fd(const StsRings *self);

/* Returns whether it has room for another. */
typedef gboolean (*StsTakeRecord)(const StsRecord *record, gpointer data);

/* Hands over the records that are there by now. Returns whether some of those are left. */
gboolean sts_rings_drain(StsRings *self, StsTakeRecord take, gpointer data);
