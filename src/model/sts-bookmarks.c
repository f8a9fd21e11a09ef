#include "sts-bookmarks.h"

void sts_bookmark_clear(StsBookmark *self) {
  g_clear_pointer(&self->note, g_free);
  g_clear_pointer(&self->track, g_free);
  g_clear_pointer(&self->name, g_free);
}

StsBookmark sts_bookmark_copy(const StsBookmark *self) {
  StsBookmark copy = *self;

  copy.note = g_strdup(self->note);
  copy.track = g_strdup(self->track);
  copy.name = g_strdup(self->name);
  return copy;
}

void sts_bookmark_revise(StsBookmark *self, const char *note) {
  char *kept = note ? g_utf8_substring(note, 0, MIN(g_utf8_strlen(note, -1), STS_MAX_NOTE_CHARACTERS)) : NULL;

  /* The version before may come from a machine whose clock is ahead. */
  self->changed = MAX(g_get_real_time(), self->changed + 1);
  self->is_deleted = !note;
  if (self->is_deleted)
    sts_bookmark_clear(self);
  g_free(self->note);
  self->note = kept;
}

GArray *sts_bookmarks_new(void) {
  GArray *self = g_array_new(FALSE, FALSE, sizeof(StsBookmark));

  g_array_set_clear_func(self, (GDestroyNotify)sts_bookmark_clear);
  return self;
}

static int compare_times(gconstpointer left, gconstpointer right) {
  const StsBookmark *a = left, *b = right;

  return a->range.start != b->range.start
             ? (a->range.start > b->range.start) - (a->range.start < b->range.start)
             : (a->id > b->id) - (a->id < b->id);
}

/* From ids to the bookmarks, which it borrows. */
static GHashTable *index_latest(const GArray *a, const GArray *b) {
  GHashTable *latest = g_hash_table_new(g_int64_hash, g_int64_equal);
  const GArray *lists[] = {a, b};

  for (gsize list = 0; list < G_N_ELEMENTS(lists); list++) {
    for (guint i = 0; lists[list] && i < lists[list]->len; i++) {
      const StsBookmark *bookmark = sts_bookmarks_get(lists[list], i);
      const StsBookmark *rival = g_hash_table_lookup(latest, &bookmark->id);
      if (!rival || rival->changed < bookmark->changed)
        g_hash_table_insert(latest, (gpointer)&bookmark->id, (gpointer)bookmark);
    }
  }
  return latest;
}

GArray *sts_bookmarks_merge(const GArray *a, const GArray *b) {
  g_autoptr(GHashTable) latest = index_latest(a, b);
  GArray *merged = sts_bookmarks_new();
  GHashTableIter each;
  gpointer bookmark;

  for (g_hash_table_iter_init(&each, latest); g_hash_table_iter_next(&each, NULL, &bookmark);) {
    StsBookmark copy = sts_bookmark_copy(bookmark);
    g_array_append_val(merged, copy);
  }
  g_array_sort(merged, compare_times);
  return merged;
}

gboolean sts_bookmarks_cover(const GArray *self, const GArray *other) {
  g_autoptr(GHashTable) latest = index_latest(self, NULL);

  for (guint i = 0; i < other->len; i++) {
    const StsBookmark *own = g_hash_table_lookup(latest, &sts_bookmarks_get(other, i)->id);
    if (!own || own->changed < sts_bookmarks_get(other, i)->changed)
      return FALSE;
  }
  return TRUE;
}

GArray *sts_bookmarks_select(const GArray *self, StsRange range) {
  GArray *chosen = sts_bookmarks_new();

  for (guint i = 0; self && i < self->len; i++) {
    const StsBookmark *bookmark = sts_bookmarks_get(self, i);
    if (bookmark->is_deleted || !sts_range_meets(range, bookmark->range))
      continue;
    StsBookmark copy = sts_bookmark_copy(bookmark);
    copy.range = sts_range_intersect(range, copy.range);
    g_array_append_val(chosen, copy);
  }
  return chosen;
}
