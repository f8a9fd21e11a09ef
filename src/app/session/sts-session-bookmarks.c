#include "sts-session-bookmarks.h"

#include <glib/gi18n.h>

#include "sts-bookmark-store.h"
#include "sts-saving.h"

#define KEEPER_KEY "bookmark-keeper"

/* A larger file is not copied at every change. */
enum { MAX_PROMPT_SIZE = 64 << 20 };

typedef struct {
  char *path;
  StsBookmarkStore *store; /* NULL until they have first been read */
  GArray *all;             /* with the deleted ones */
  gboolean owes_file;      /* changes have still to go into a large file */
  gboolean has_warned;
  guint64 visited; /* the id of the one that was gone to last */
  void (*on_other_file)(StsSession *self);
  StsQuery query;
} Keeper;

typedef struct {
  StsBookmarkStore *store;
  GArray *bookmarks;
  gboolean embeds;

  StsCapture *capture; /* for making the store */
  char *path;

  gboolean is_same_file, has_pending;
  char *warning;
} Job;

static Keeper *get_keeper(StsSession *self) {
  return g_object_get_data(G_OBJECT(self), KEEPER_KEY);
}

static void clear_job(gpointer data) {
  Job *job = data;

  g_clear_pointer(&job->store, sts_bookmark_store_unref);
  g_clear_pointer(&job->bookmarks, g_array_unref);
  g_clear_object(&job->capture);
  g_free(job->path);
  g_free(job->warning);
}

static void take_in(StsSession *self, const GArray *bookmarks) {
  Keeper *keeper = get_keeper(self);

  if (self->bookmarks && sts_bookmarks_cover(keeper->all, bookmarks))
    return;
  g_autoptr(GArray) before = keeper->all;
  keeper->all = sts_bookmarks_merge(before, bookmarks);
  g_clear_pointer(&self->bookmarks, g_array_unref);
  self->bookmarks = sts_bookmarks_select(keeper->all, STS_ALL_TIME);
  sts_session_announce(self, STS_CHANGE_PICTURE);
}

/* Writing. */

static void write_bookmarks(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;
  g_autoptr(GError) failure = NULL;
  gboolean is_kept = sts_bookmark_store_keep(job->store, job->bookmarks, job->embeds ? NULL : &failure);

  if (job->embeds)
    sts_bookmark_store_embed(job->store, job->bookmarks, &failure);
  if (!failure)
    return;
  g_autofree char *cause = g_utf8_make_valid(failure->message, -1);
  job->warning = g_strdup_printf(
      is_kept ? _("The bookmarks are kept on this machine, but not in the capture’s file. %s.")
              : _("The bookmarks could not be stored; Save As keeps them. %s."),
      cause);
}

static void finish_writing(gpointer self, gpointer data) {
  const char *warning = ((Job *)data)->warning;

  if (warning && !get_keeper(self)->has_warned)
    sts_saving_report_failure(self, warning);
  get_keeper(self)->has_warned = warning != NULL;
}

static void finish_last_writing(gpointer application, gpointer data) {
  if (((Job *)data)->warning)
    sts_saving_report_failure(NULL, ((Job *)data)->warning);
}

StsBookmarkHome sts_session_get_bookmark_home(StsSession *self) {
  if (!get_keeper(self)->store->is_in_file)
    return STS_KEPT_ON_MACHINE;
  return g_bytes_get_size(self->capture->file) > MAX_PROMPT_SIZE ? STS_KEPT_IN_FILE_LATER : STS_KEPT_IN_FILE;
}

/* Writers may overtake each other, since each merges with what is there. */
static void store(StsSession *self) {
  static const StsQueryType query = {write_bookmarks, finish_writing, clear_job, sizeof(Job)};
  Keeper *keeper = get_keeper(self);
  StsBookmarkHome home = sts_session_get_bookmark_home(self);

  keeper->owes_file = home == STS_KEPT_IN_FILE_LATER;
  sts_query_start_lasting(
      &query, self,
      &(Job){sts_bookmark_store_ref(keeper->store), g_array_ref(keeper->all), home == STS_KEPT_IN_FILE});
}

static void close_keeper(gpointer data) {
  static const StsQueryType query = {write_bookmarks, finish_last_writing, clear_job, sizeof(Job)};
  g_autofree Keeper *keeper = data;

  sts_query_cancel(&keeper->query);
  if (keeper->owes_file)
    sts_query_start_lasting(&query, g_application_get_default(),
                            &(Job){sts_bookmark_store_ref(keeper->store), g_array_ref(keeper->all), TRUE});
  sts_clear_later(&keeper->store, sts_bookmark_store_unref);
  g_clear_pointer(&keeper->all, g_array_unref);
  g_free(keeper->path);
}

void sts_session_put_bookmark(StsSession *self, const StsBookmark *bookmark, const char *note) {
  g_autoptr(GArray) change = sts_bookmarks_new();
  const GArray *all = get_keeper(self)->all;
  StsBookmark revised = sts_bookmark_copy(bookmark);

  for (guint i = 0; i < all->len; i++)
    if (sts_bookmarks_get(all, i)->id == revised.id)
      revised.changed = sts_bookmarks_get(all, i)->changed;
  sts_bookmark_revise(&revised, note);
  g_array_append_val(change, revised);
  take_in(self, change);
  store(self);
}

/* Reading. */

static void read_bookmarks(gpointer data, StsQueryContext *context, GError **error) {
  Job *job = data;

  if (!job->store)
    job->store = sts_bookmark_store_new(job->capture, job->path);
  job->is_same_file = sts_bookmark_store_follow_file(job->store);
  job->has_pending = job->store->is_in_file && sts_bookmark_store_has_pending(job->store);
  job->bookmarks = sts_bookmark_store_load(job->store, &job->warning);
}

static void finish_reading(gpointer self, gpointer data) {
  Keeper *keeper = get_keeper(self);
  gboolean is_first = !keeper->store;
  Job *job = data;

  if (is_first)
    keeper->store = sts_bookmark_store_ref(job->store);
  take_in(self, job->bookmarks);
  if (is_first && job->warning)
    sts_session_warn(self, "%s", job->warning);
  /* What a crash or a full disk has kept from the file. */
  if (is_first && job->has_pending)
    store(self);
  if (keeper->on_other_file && !job->is_same_file)
    keeper->on_other_file(self);
  keeper->on_other_file = NULL;
}

void sts_session_reread_bookmarks(StsSession *self, void (*on_other_file)(StsSession *self)) {
  static const StsQueryType query = {read_bookmarks, finish_reading, clear_job, sizeof(Job)};
  Keeper *keeper = get_keeper(self);

  if (on_other_file)
    keeper->on_other_file = on_other_file;
  sts_query_start(&keeper->query, &query, self,
                  &(Job){keeper->store ? sts_bookmark_store_ref(keeper->store) : NULL,
                         .capture = g_object_ref(self->capture), .path = g_strdup(keeper->path)});
}

void sts_session_open_bookmarks(StsSession *self, const char *path) {
  g_object_set_data_full(G_OBJECT(self), KEEPER_KEY, g_memdup2(&(Keeper){g_strdup(path)}, sizeof(Keeper)),
                         close_keeper);
  sts_session_reread_bookmarks(self, NULL);
}

/* Going there. */

static gboolean is_selected(const StsSession *self, const StsBookmark *bookmark) {
  return sts_element_equal(bookmark->element, self->place.element) &&
         (bookmark->element.kind != STS_ELEMENT_NONE ||
          (sts_filter_has_range(self->place.filter) &&
           sts_range_equal(bookmark->range,
                           sts_range_intersect(self->place.filter->range, self->capture->range))));
}

const StsBookmark *sts_session_find_bookmark(StsSession *self) {
  const StsBookmark *found = NULL;

  for (guint i = 0; self->bookmarks && i < self->bookmarks->len; i++) {
    const StsBookmark *bookmark = sts_bookmarks_get(self->bookmarks, i);
    if (is_selected(self, bookmark) && (!found || bookmark->id == get_keeper(self)->visited))
      found = bookmark;
  }
  return found;
}

void sts_session_go_to_bookmark(StsSession *self, const StsBookmark *bookmark) {
  StsRange range = {bookmark->range.start, MAX(bookmark->range.end, bookmark->range.start + 1)};

  get_keeper(self)->visited = bookmark->id;
  sts_session_choose_range(self, bookmark->element.kind == STS_ELEMENT_NONE ? range : STS_ALL_TIME);
  if (bookmark->element.kind != STS_ELEMENT_NONE)
    sts_session_go_to(self, bookmark->element);
  else
    sts_session_set_view(self, sts_view_reveal(self->capture, self->place.view, range));
}

void sts_session_step_bookmark(StsSession *self, int direction) {
  const GArray *bookmarks = self->bookmarks;
  const StsBookmark *current = sts_session_find_bookmark(self);
  StsTime time = self->place.element.kind != STS_ELEMENT_NONE ? self->place.time : self->place.view.start;
  guint index = 0;

  while (index < bookmarks->len && (current ? sts_bookmarks_get(bookmarks, index) != current
                                            : sts_bookmarks_get(bookmarks, index)->range.start < time))
    index++;
  index += direction < 0 ? bookmarks->len - 1 : current != NULL;
  sts_session_go_to_bookmark(self, sts_bookmarks_get(bookmarks, index % bookmarks->len));
}
