/* From an element to the terms in which a bookmark names it, and back. */
#include "sts-bookmarks.h"

static gint32 get_tid(const StsCapture *capture, StsThreadId thread) {
  return sts_is_thread(thread) ? sts_capture_thread(capture, thread)->tid : -1;
}

/* What tells it from others at the same time and place. */
static const char *get_name(const StsCapture *capture, StsElement element) {
  const StsItems *items = sts_element_items(capture, element);

  if (element.kind == STS_ELEMENT_THREAD)
    return sts_capture_thread(capture, element.owner)->channel.name;
  return items ? sts_capture_string(capture, items->name[element.row]) : "";
}

void sts_bookmark_init(StsBookmark *self, const StsCapture *capture, StsElement element, StsRange range) {
  StsElementOwner owner = sts_element_kinds[element.kind].owner;

  *self = (StsBookmark){
      .id = sts_id_pair(g_random_int(), g_random_int()),
      .note = g_strdup(""),
      .range = sts_range_intersect(
          element.kind == STS_ELEMENT_NONE ? range : sts_element_range(capture, element), capture->range),
      .kind = element.kind,
      .tid = get_tid(capture, sts_element_thread(capture, element)),
      .core = owner == STS_OWNED_BY_CORE ? element.owner : 0,
      .track = g_strdup(owner == STS_OWNED_BY_TRACK ? sts_capture_track(capture, element.owner)->channel.name
                                                    : ""),
      .name = g_strdup(get_name(capture, element)),
      .element = element,
  };
}

static guint32 count_owners(const StsCapture *capture, StsElementKind kind) {
  switch (sts_element_kinds[kind].owner) {
  case STS_OWNED_BY_THREAD:
    return capture->threads->len;
  case STS_OWNED_BY_CORE:
    return capture->cores->len;
  case STS_OWNED_BY_TRACK:
    return capture->tracks->len;
  case STS_OWNED_BY_CAPTURE:
    return kind != STS_ELEMENT_NONE;
  }
  g_assert_not_reached();
}

/* How many rows @owner has that could be the bookmark's. */
static guint32 count_rows(const StsBookmark *self, const StsCapture *capture, guint32 owner) {
  const StsItems *items = sts_element_items(capture, (StsElement){self->kind, owner});

  switch (sts_element_kinds[self->kind].owner) {
  case STS_OWNED_BY_THREAD:
    if (get_tid(capture, owner) != self->tid)
      return 0;
    return self->kind == STS_ELEMENT_THREAD ? 1
           : items                          ? items->table.n_rows
                                            : sts_capture_thread(capture, owner)->runs.table.n_rows;
  case STS_OWNED_BY_CORE:
    return owner == self->core ? sts_capture_core(capture, owner)->slices.table.n_rows : 0;
  case STS_OWNED_BY_TRACK: {
    const StsTrack *track = sts_capture_track(capture, owner);
    if (sts_element_kind_of_track(track) != self->kind || !g_str_equal(track->channel.name, self->track))
      return 0;
    return items ? items->table.n_rows : track->counter.table.n_rows;
  }
  case STS_OWNED_BY_CAPTURE:
    return capture->samples.table.n_rows;
  }
  g_assert_not_reached();
}

static StsRange get_range(const StsCapture *capture, StsElement element) {
  return sts_range_intersect(sts_element_range(capture, element), capture->range);
}

static gboolean is_match(const StsBookmark *self, const StsCapture *capture, StsElement element) {
  if (element.kind == STS_ELEMENT_STALL &&
      !sts_thread_has_stall(sts_capture_thread(capture, element.owner), element.row))
    return FALSE;
  if (element.kind == STS_ELEMENT_SWITCH &&
      !sts_capture_core(capture, element.owner)->slices.is_switch[element.row])
    return FALSE;
  /* A saved range can lack the thread that issued a request. */
  return sts_range_equal(get_range(capture, element), self->range) &&
         (sts_element_kinds[element.kind].is_request ||
          get_tid(capture, sts_element_thread(capture, element)) == self->tid) &&
         g_str_equal(get_name(capture, element), self->name);
}

void sts_bookmark_find_element(StsBookmark *self, const StsCapture *capture) {
  enum { MAX_TRIES = 4096 }; /* among those that start together */
  guint n_tries = 0;

  self->element = STS_NO_ELEMENT;
  for (guint32 owner = 0; owner < count_owners(capture, self->kind); owner++) {
    guint32 n_rows = count_rows(self, capture, owner), high = n_rows;
    StsElement element = {self->kind, owner, 0};

    while (element.row < high) {
      guint32 middle = element.row + (high - element.row) / 2;
      if (get_range(capture, (StsElement){self->kind, owner, middle}).start < self->range.start)
        element.row = middle + 1;
      else
        high = middle;
    }
    for (; element.row < n_rows && get_range(capture, element).start == self->range.start &&
           n_tries++ < MAX_TRIES;
         element.row++) {
      if (is_match(self, capture, element)) {
        self->element = element;
        return;
      }
    }
  }
}
