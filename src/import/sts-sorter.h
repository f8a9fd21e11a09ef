/* Puts events in time order, keeping the file's order among equal times. It holds only a window of
 * them, and sorts only when it has seen disorder. */
#pragma once

#include "sts-event.h"

typedef void (*StsEventFunc)(const StsEvent *events, gsize n_events, gpointer data);

#define STS_SORT_EVERYTHING (G_MAXSIZE / 4)

typedef struct {
  /* Once it has filled up, each of its two halves in turn is settled, and then delivered bit by bit as room
   * is needed. All at once, it would leave the threads that parse ahead without work. */
  StsEvent *events;
  gsize n_events, capacity;
  gsize oldest, next; /* places in @events */
  gsize n_settled;    /* of the oldest */
  gsize window;
  gboolean disordered;
  StsTime newest, settled;
  guint64 n_late; /* events that came after their time had been settled, and were dropped */

  StsEventFunc deliver;
  gpointer data;
} StsSorter;

/* An event may come up to @window places too late. */
void sts_sorter_init(StsSorter *self, gsize window, StsEventFunc deliver, gpointer data);
void sts_sorter_clear(StsSorter *self);
void sts_sorter_make_room(StsSorter *self);

/* Returns its copy, which is valid until the next push; NULL if it is late. */
static inline StsEvent *sts_sorter_push(StsSorter *self, const StsEvent *event) {
  if (G_UNLIKELY(self->n_events == self->capacity))
    sts_sorter_make_room(self);
  if (G_UNLIKELY(event->time < self->settled)) {
    self->n_late++;
    return NULL;
  }
  self->disordered |= event->time < self->newest;
  self->newest = MAX(self->newest, event->time);
  self->n_events++;
  StsEvent *copy = &self->events[self->next++];
  *copy = *event;
  return copy;
}

/* After the last event. */
void sts_sorter_flush(StsSorter *self);

/* The last event pushed for @core, if that was a short while ago; valid until the next push. */
StsEvent *sts_sorter_find_recent(StsSorter *self, guint16 core);
