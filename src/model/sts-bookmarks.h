/* The user's notes on elements and ranges of a capture. A list of them is a GArray in time order, which
 * nothing changes once it is made, so any thread may hold one. */
#pragma once

#include "sts-element.h"

enum { STS_MAX_BOOKMARKS = 500, STS_MAX_NOTE_CHARACTERS = 2000 };

typedef struct {
  guint64 id;
  gint64 changed;      /* microseconds since 1970. Of two with one id, the later holds */
  gboolean is_deleted; /* it stays, without its texts, so that no older copy brings it back */
  char *note;
  StsRange range;

  /* What it is on, in terms that outlast the numbering of rows. The kind of a range is STS_ELEMENT_NONE. */
  StsElementKind kind;
  gint32 tid; /* −1 for none */
  guint32 core;
  char *track, *name;

  StsElement element; /* STS_NO_ELEMENT for a range, or where the capture has no such thing */
} StsBookmark;

/* A new one, for @range if @element is STS_NO_ELEMENT. */
void sts_bookmark_init(StsBookmark *self, const StsCapture *capture, StsElement element, StsRange range);
void sts_bookmark_clear(StsBookmark *self);
StsBookmark sts_bookmark_copy(const StsBookmark *self);

/* Makes it the later version of itself. A NULL @note deletes it. */
void sts_bookmark_revise(StsBookmark *self, const char *note);

/* Sets its element from the other fields. */
void sts_bookmark_find_element(StsBookmark *self, const StsCapture *capture);

GArray *sts_bookmarks_new(void);

static inline const StsBookmark *sts_bookmarks_get(const GArray *self, guint index) {
  return &g_array_index(self, StsBookmark, index);
}

/* The latest version of each bookmark in either. Either can be NULL. */
GArray *sts_bookmarks_merge(const GArray *a, const GArray *b);

/* Whether merging @other would add nothing. */
gboolean sts_bookmarks_cover(const GArray *self, const GArray *other);

/* Those that are not deleted and meet @range, cut to it. @self can be NULL. */
GArray *sts_bookmarks_select(const GArray *self, StsRange range);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsBookmark, sts_bookmark_clear)
