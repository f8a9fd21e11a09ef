/* A session's bookmarks: reading them, changing them, and storing each change off the UI thread. The
 * session's list is NULL until they have been read; a new one comes with STS_CHANGE_PICTURE. */
#pragma once

#include "sts-bookmarks.h"
#include "sts-session.h"

typedef enum {
  STS_KEPT_IN_FILE,
  STS_KEPT_IN_FILE_LATER, /* it is large, so they go into it as the session ends */
  STS_KEPT_ON_MACHINE,
} StsBookmarkHome;

/* @path is where the capture was loaded from. */
void sts_session_open_bookmarks(StsSession *self, const char *path);

/* Takes in what other windows have stored. @on_other_file, unless it is NULL, is called if the path no longer
 * has a native file of this capture. */
void sts_session_reread_bookmarks(StsSession *self, void (*on_other_file)(StsSession *self));

StsBookmarkHome sts_session_get_bookmark_home(StsSession *self);

/* Adds it, or replaces the one with its id, with @note; NULL deletes it. */
void sts_session_put_bookmark(StsSession *self, const StsBookmark *bookmark, const char *note);

/* The one on the selected element, or without one on the chosen range; else NULL. */
const StsBookmark *sts_session_find_bookmark(StsSession *self);

void sts_session_go_to_bookmark(StsSession *self, const StsBookmark *bookmark);

/* To the next (1) or previous (-1) one, round and round. */
void sts_session_step_bookmark(StsSession *self, int direction);
