#include "sts-async-spans.h"

/* How far below the innermost span of its id a named end looks for its begin. */
enum { MAX_SEARCH_DEPTH = 256 };

static const StsColumn schema[] = {
    STS_COLUMN(StsAsyncSpans, time),
    STS_COLUMN(StsAsyncSpans, number),
    STS_COLUMN(StsAsyncSpans, scope),
    STS_COLUMN(StsAsyncSpans, track),
    STS_COLUMN(StsAsyncSpans, row_or_name),
    STS_SPARSE_COLUMN(StsAsyncSpans, arguments),
    {0},
};

/* A span that has begun. A hash table holds the innermost of each id. */
typedef struct Begun {
  StsKey key;
  StsItems *items;
  guint32 row;
  struct Begun *outer;
} Begun;

void sts_async_spans_init(StsAsyncSpans *self) {
  *self = (StsAsyncSpans){.table.schema = schema};
}

static guint32 add_edge(StsAsyncSpans *self, const StsTraceEvent *event, guint32 track, guint32 row_or_name) {
  guint32 edge = sts_table_append(&self->table);

  self->time[edge] = event->time;
  self->number[edge] = event->id.number;
  self->scope[edge] = event->id.scope;
  self->track[edge] = track;
  self->row_or_name[edge] = row_or_name;
  return edge;
}

void sts_async_spans_begin(StsAsyncSpans *self, const StsTraceEvent *event, const StsTrack *track,
                           guint32 row) {
  add_edge(self, event, track->channel.index, row);
}

void sts_async_spans_end(StsAsyncSpans *self, const StsTraceEvent *event) {
  guint32 edge = add_edge(self, event, STS_NO_ROW, event->name);

  STS_SPARSE_SET(self, arguments, edge, event->arguments);
}

static void free_begun(gpointer data) {
  for (Begun *span = data, *outer; span; span = outer) {
    outer = span->outer;
    g_free(span);
  }
}

/* Takes the innermost span that @name can end out of the list at @link. */
static Begun *unlink_span(Begun **link, StsStringId name) {
  for (guint depth = 0; *link && depth < MAX_SEARCH_DEPTH; depth++, link = &(*link)->outer) {
    Begun *span = *link;
    if (name == STS_NO_STRING || name == span->items->name[span->row]) {
      *link = span->outer;
      return span;
    }
  }
  return NULL;
}

guint64 sts_async_spans_pair(StsAsyncSpans *self, StsCapture *capture) {
  g_autoptr(GHashTable) begun = g_hash_table_new_full(sts_key_hash, sts_key_equal, free_begun, NULL);
  g_autofree guint32 *order = sts_order_by_time(self->time, self->table.n_rows);
  guint64 n_unmatched = 0;

  for (guint32 i = 0; i < self->table.n_rows; i++) {
    guint32 edge = order ? order[i] : i;
    StsKey key = {self->scope[edge], self->number[edge]};
    Begun *innermost = NULL;

    g_hash_table_steal_extended(begun, &key, (gpointer *)&innermost, NULL);
    if (self->track[edge] != STS_NO_ROW) {
      Begun span = {key, &sts_capture_track(capture, self->track[edge])->items, self->row_or_name[edge],
                    innermost};
      innermost = g_memdup2(&span, sizeof span);
    } else {
      g_autofree Begun *span = unlink_span(&innermost, self->row_or_name[edge]);
      if (span)
        sts_end_span(capture, span->items, span->row, self->time[edge],
                     STS_SPARSE_GET(self, arguments, edge));
      n_unmatched += !span;
    }
    if (innermost)
      g_hash_table_add(begun, innermost);
  }
  sts_table_clear(&self->table);
  return n_unmatched;
}
