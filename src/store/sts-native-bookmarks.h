/* The section of a native file that holds its bookmarks. It is the last, so it can change without the rest.
 */
#pragma once

#include <stdio.h>

#include "sts-native-layout.h"

#define STS_BOOKMARKS_SECTION "bookmarks"

typedef struct {
  GBytes *file; /* borrowed */
  StsNativeHeader header;
  StsRange content, bookmarks; /* offsets; the content is what lies between the header and the bookmarks */
} StsNativeParts;

/* @file is untrusted, and can be NULL. Returns whether it is laid out as a native file of our version. */
gboolean sts_native_parts_init(StsNativeParts *self, GBytes *file);

/* NULL if the file has none. */
GBytes *sts_native_parts_get_bookmarks(const StsNativeParts *self);

/* Writes the file with other @bookmarks, and gives its @checksum. Returns an errno: EBADMSG if the old file
 * is damaged, so that no new checksum vouches for it. */
int sts_native_parts_write(const StsNativeParts *self, GBytes *bookmarks, FILE *output, guint32 *checksum);
