/* The header bar's list of bookmarks. While it is in a window, that has the "bookmarks" actions. */
#pragma once

#include "sts-pane.h"

GtkWidget *sts_bookmarks_button_new(StsSession *session);
