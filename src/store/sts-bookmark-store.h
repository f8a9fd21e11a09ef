/* Where a capture's bookmarks are kept: in its own file if that is a native one that the user may replace,
 * and otherwise in the user's data folder, under the capture's fingerprint. Every writer merges with what is
 * there, so any number of windows may have the capture open. All of this blocks, and may be done by any
 * thread. */
#pragma once

#include "sts-bookmarks.h"

/* Immutable and reference counted. */
typedef struct {
  StsCapture *capture;
  char *path, *fingerprint;
  gboolean is_in_file;
} StsBookmarkStore;

/* @path is where @capture was loaded from. */
StsBookmarkStore *sts_bookmark_store_new(StsCapture *capture, const char *path);
StsBookmarkStore *sts_bookmark_store_ref(StsBookmarkStore *self);
void sts_bookmark_store_unref(StsBookmarkStore *self);

/* All that are stored now, with the deleted ones. @warning is a sentence, if some could not be read. */
GArray *sts_bookmark_store_load(const StsBookmarkStore *self, char **warning);

/* Adds @bookmarks to those in the data folder, which is quick. */
gboolean sts_bookmark_store_keep(const StsBookmarkStore *self, const GArray *bookmarks, GError **error);

/* For a store that is in its file: replaces that with a copy that has @bookmarks too. Until that has worked,
 * what was kept in the data folder is pending. */
gboolean sts_bookmark_store_embed(const StsBookmarkStore *self, const GArray *bookmarks, GError **error);
gboolean sts_bookmark_store_has_pending(const StsBookmarkStore *self);

/* Whether the file at the path is a native one of this capture, as it is after some window's embedding. From
 * then on it is guarded as the capture's own file. */
gboolean sts_bookmark_store_follow_file(const StsBookmarkStore *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsBookmarkStore, sts_bookmark_store_unref)
