#include "sts-marker-tracker.h"

#include "sts-span-pairer.h"

/* One provider, series and thread. A counter has one for its whole process. */
typedef struct {
  StsKey key;
  StsTrack *track;
  StsSpanStack spans;
} Series;

struct _StsMarkerTracker {
  StsCapture *capture;
  StsDamage *damage;
  StsSpanPairer *pairer;
  GHashTable *series;
  GArray *series_of_thread; /* GSList of Series */
};

StsMarkerTracker *sts_marker_tracker_new(StsCapture *capture, StsDamage *damage) {
  StsMarkerTracker *self = g_new0(StsMarkerTracker, 1);

  self->capture = capture;
  self->damage = damage;
  self->series = g_hash_table_new_full(sts_key_hash, sts_key_equal, g_free, NULL);
  self->pairer = sts_span_pairer_new(capture);
  self->series_of_thread = sts_states_new(sizeof(GSList *));
  return self;
}

void sts_marker_tracker_free(StsMarkerTracker *self) {
  for (guint i = 0; i < self->series_of_thread->len; i++)
    g_slist_free(g_array_index(self->series_of_thread, GSList *, i));
  g_array_unref(self->series_of_thread);
  g_hash_table_unref(self->series);
  sts_span_pairer_free(self->pairer);
  g_free(self);
}

static GSList **series_of_thread(StsMarkerTracker *self, StsThreadId thread) {
  return sts_states_get(self->series_of_thread, sizeof(GSList *), thread);
}

static Series *get_series(StsMarkerTracker *self, const StsMarkerEvent *marker, StsThreadId thread) {
  gboolean is_counter = marker->action == STS_MARKER_COUNTER;
  StsKey key = {sts_id_pair(marker->provider, marker->series),
                sts_id_pair(is_counter, is_counter ? (guint32)marker->pid : thread)};
  Series *series = g_hash_table_lookup(self->series, &key);

  if (series)
    return series;
  g_autofree char *name = g_strconcat(sts_capture_string(self->capture, marker->provider),
                                      marker->series != STS_NO_STRING ? " · " : "",
                                      sts_capture_string(self->capture, marker->series), NULL);
  series = g_new(Series, 1);
  *series = (Series){key, sts_capture_add_track(self->capture, STS_CHANNEL_MARKER, name)};
  series->track->thread = thread;
  series->track->provider = marker->provider;
  series->track->series = marker->series;
  g_hash_table_add(self->series, series);
  *series_of_thread(self, thread) = g_slist_prepend(*series_of_thread(self, thread), series);
  return series;
}

static guint32 add_item(Series *series, const StsEvent *event, StsTime end, StsItemFlags flags) {
  StsItems *items = &series->track->items;
  guint32 row = sts_items_add(items, (StsRange){event->time, end}, event->marker.name, flags);

  STS_SPARSE_SET(items, arguments, row, event->arguments);
  return row;
}

static guint32 begin_span(Series *series, const StsEvent *event) {
  return add_item(series, event, STS_TIME_LIMIT, STS_ITEM_OPEN);
}

static StsKey async_key(const StsMarkerEvent *marker) {
  return (StsKey){sts_id_pair(marker->pid, marker->scope), marker->cookie};
}

/* An async span may end on another thread; it stays on the one that began it. */
static void end_span(StsMarkerTracker *self, const StsEvent *event, StsThreadId thread) {
  const StsMarkerEvent *marker = &event->marker;
  gboolean is_async = marker->action == STS_MARKER_ASYNC_END;
  StsSpanEnd end = {event->time, -1, is_async ? STS_NO_STRING : marker->name, event->arguments};
  gboolean is_paired =
      is_async ? sts_span_pairer_end_async(self->pairer, async_key(marker), FALSE, &end)
               : sts_span_pairer_end(self->pairer, &get_series(self, marker, thread)->spans, &end);

  self->damage->counts[STS_DAMAGE_UNMATCHED_SPAN_ENDS] += !is_paired;
}

void sts_marker_tracker_add(StsMarkerTracker *self, const StsEvent *event, StsThreadId thread) {
  const StsMarkerEvent *marker = &event->marker;

  if (marker->action == STS_MARKER_END || marker->action == STS_MARKER_ASYNC_END) {
    end_span(self, event, thread);
    return;
  }
  Series *series = get_series(self, marker, thread);
  StsItems *items = &series->track->items;

  switch (marker->action) {
  case STS_MARKER_BEGIN:
    sts_span_pairer_begin(self->pairer, &series->spans, items, begin_span(series, event));
    break;
  case STS_MARKER_ASYNC_BEGIN:
    sts_span_pairer_begin_sole(self->pairer, async_key(marker), items, begin_span(series, event));
    break;
  case STS_MARKER_COUNTER:
    sts_track_add_value(series->track, event->time, marker->value);
    break;
  case STS_MARKER_FLAG:
  case STS_MARKER_MESSAGE:
    add_item(series, event, event->time,
             marker->action == STS_MARKER_FLAG ? STS_ITEM_FLAG : STS_ITEM_MESSAGE);
    break;
  case STS_MARKER_END:
  case STS_MARKER_ASYNC_END:
    g_assert_not_reached();
  }
}

void sts_marker_tracker_lose(StsMarkerTracker *self, StsThreadId thread, StsTime since) {
  for (GSList *link = *series_of_thread(self, thread); link; link = link->next)
    sts_span_pairer_abandon(self->pairer, &((Series *)link->data)->spans, since);
}

void sts_marker_tracker_finish(StsMarkerTracker *self) {
  GHashTableIter iterator;
  gpointer value;

  for (StsThreadId id = 0; id < self->series_of_thread->len; id++)
    sts_marker_tracker_lose(self, id, sts_capture_thread(self->capture, id)->lifetime.end);
  g_hash_table_iter_init(&iterator, self->series);
  while (g_hash_table_iter_next(&iterator, &value, NULL)) {
    StsItems *items = &((Series *)value)->track->items;
    for (guint32 row = 0; row < items->table.n_rows; row++)
      items->end[row] = MIN(items->end[row], self->capture->range.end);
  }
}
