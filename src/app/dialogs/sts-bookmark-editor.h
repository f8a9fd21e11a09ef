/* Asks for a bookmark's note. */
#pragma once

#include <gtk/gtk.h>

#include "sts-session-bookmarks.h"

/* Copies @bookmark, and puts it into @session unless the user cancels. */
GtkWindow *sts_bookmark_editor_new(GtkWindow *parent, StsSession *session, const StsBookmark *bookmark);
