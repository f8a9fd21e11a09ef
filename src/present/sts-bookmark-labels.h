/* Bookmarks in words. Each text is plain, and the caller's to free. */
#pragma once

#include "sts-bookmarks.h"

/* What it is on: "Thread Stall · AppMain (147)", "Frame · AppMain (147)" or "Range". */
char *sts_bookmark_label_subject(const StsBookmark *self, const StsCapture *capture);

/* "58.21 ms at 426.5 ms". */
char *sts_bookmark_label_time(const StsBookmark *self, const StsCapture *capture);

/* The note, in its lines, with any other control characters spelled out. */
char *sts_bookmark_label_note(const StsBookmark *self);

/* One line: the note's first, or else the subject. */
char *sts_bookmark_label(const StsBookmark *self, const StsCapture *capture);

/* All of it, for a tooltip or a screen reader. */
char *sts_bookmark_describe(const StsBookmark *self, const StsCapture *capture);
