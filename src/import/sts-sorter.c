#include "sts-sorter.h"

enum { RECENT_EVENTS = 4096 };

void sts_sorter_init(StsSorter *self, gsize window, StsEventFunc deliver, gpointer data) {
  *self = (StsSorter){.window = window, .deliver = deliver, .data = data};
}

void sts_sorter_clear(StsSorter *self) {
  g_clear_pointer(&self->events, g_free);
}

static int compare_times(gconstpointer left, gconstpointer right, gpointer unused) {
  StsTime a = ((const StsEvent *)left)->time, b = ((const StsEvent *)right)->time;

  return (a > b) - (a < b);
}

static void deliver_oldest(StsSorter *self, gsize count) {
  if (count == 0)
    return;
  if (self->disordered)
    g_qsort_with_data(self->events, (int)self->n_events, sizeof(StsEvent), compare_times, NULL);
  self->disordered = FALSE;
  self->deliver(self->events, count, self->data);
  self->delivered = self->events[count - 1].time;
  self->n_events -= count;
  memmove(self->events, self->events + count, self->n_events * sizeof(StsEvent));
}

void sts_sorter_push(StsSorter *self, const StsEvent *event) {
  if (G_UNLIKELY(self->n_events == self->capacity)) {
    if (self->n_events >= 2 * self->window) {
      deliver_oldest(self, self->n_events - self->window);
    } else {
      self->capacity = MAX(1024, self->capacity * 2);
      self->events = g_renew(StsEvent, self->events, self->capacity);
    }
  }
  if (G_UNLIKELY(event->time < self->delivered)) {
    self->n_late++;
    return;
  }
  self->disordered |= event->time < self->newest;
  self->newest = MAX(self->newest, event->time);
  self->events[self->n_events++] = *event;
}

void sts_sorter_flush(StsSorter *self) {
  deliver_oldest(self, self->n_events);
}

StsEvent *sts_sorter_find_recent(StsSorter *self, guint16 core) {
  for (gsize age = 1; age <= MIN(self->n_events, RECENT_EVENTS); age++)
    if (self->events[self->n_events - age].core == core)
      return &self->events[self->n_events - age];
  return NULL;
}
