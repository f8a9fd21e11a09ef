#include "sts-sorter.h"

#include "sts-cells.h"

enum { RECENT_EVENTS = 4096, MOVES_PER_EVENT = 8, DELIVERED_AT_ONCE = 512 };

void sts_sorter_init(StsSorter *self, gsize window, StsEventFunc deliver, gpointer data) {
  *self = (StsSorter){.window = window, .deliver = deliver, .data = data};
}

void sts_sorter_clear(StsSorter *self) {
  g_clear_pointer(&self->events, sts_cells_free);
}

static inline StsEvent *get_event(const StsSorter *self, gsize index) {
  gsize place = self->oldest + index;

  return &self->events[place < self->capacity ? place : place - self->capacity];
}

/* Most disorder is a few events that are a few places late. Gives up where there is more. */
static gboolean sort_by_insertion(StsSorter *self) {
  gsize n_moves = 0;

  for (gsize next = 1; next < self->n_events; next++) {
    if (get_event(self, next - 1)->time <= get_event(self, next)->time)
      continue;
    StsEvent event = *get_event(self, next);
    gsize at = next;
    for (; at > 0 && event.time < get_event(self, at - 1)->time; at--)
      *get_event(self, at) = *get_event(self, at - 1);
    *get_event(self, at) = event;
    n_moves += next - at;
    if (n_moves > MOVES_PER_EVENT * MAX(next, RECENT_EVENTS))
      return FALSE;
  }
  return TRUE;
}

static int compare_times(gconstpointer left, gconstpointer right, gpointer unused) {
  StsTime a = ((const StsEvent *)left)->time, b = ((const StsEvent *)right)->time;

  return (a > b) - (a < b);
}

static void sort(StsSorter *self) {
  if (self->disordered && !sort_by_insertion(self)) {
    for (gsize i = 0; i < self->oldest; i++) {
      StsEvent newer = self->events[i];
      self->events[i] = self->events[self->oldest + i];
      self->events[self->oldest + i] = newer;
    }
    self->oldest = 0;
    g_qsort_with_data(self->events, (int)self->n_events, sizeof(StsEvent), compare_times, NULL);
  }
  self->disordered = FALSE;
}

static void deliver_oldest(StsSorter *self) {
  if (self->n_settled == 0) {
    sort(self);
    self->n_settled = MIN(self->n_events, self->window);
    self->settled = get_event(self, self->n_settled - 1)->time;
  }
  gsize count = MIN(self->n_settled, DELIVERED_AT_ONCE);

  self->deliver(self->events + self->oldest, count, self->data);
  self->n_events -= count;
  self->n_settled -= count;
  self->next = self->oldest;
  self->oldest = (self->oldest + count) % self->capacity;
}

void sts_sorter_make_room(StsSorter *self) {
  if (self->capacity < 2 * self->window) {
    self->capacity = MIN(MAX(1024, self->capacity * 2), 2 * self->window);
    self->events = sts_cells_resize(self->events, self->capacity, sizeof(StsEvent));
  } else {
    deliver_oldest(self);
  }
}

void sts_sorter_flush(StsSorter *self) {
  while (self->n_events > 0)
    deliver_oldest(self);
}

StsEvent *sts_sorter_find_recent(StsSorter *self, guint16 core) {
  for (gsize age = 1; age <= MIN(self->n_events, RECENT_EVENTS); age++)
    if (get_event(self, self->n_events - age)->core == core)
      return get_event(self, self->n_events - age);
  return NULL;
}
