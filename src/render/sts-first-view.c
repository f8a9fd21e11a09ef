#include "sts-first-view.h"

#include "sts-flame-chart.h"
#include "sts-program.h"
#include "sts-scene.h"
#include "sts-spot-check.h"
#include "sts-standing.h"

/* So few events at either end, far from the others, are left out. */
enum { STRAY_FRACTION = 200 };

#define NO_EXTENT ((StsRange){STS_TIME_LIMIT, 0})

typedef struct {
  const StsCapture *capture;
  GPtrArray *threads, *tables; /* StsThread; StsItems */
} Events;

static void extend(StsRange *extent, StsRange range) {
  *extent = (StsRange){MIN(extent->start, range.start), MAX(extent->end, range.end)};
}

static guint64 count_before(const Events *self, StsTime time) {
  guint64 n_events = 0;

  for (guint i = 0; i < self->threads->len; i++)
    n_events += sts_capture_search_samples(self->capture, g_ptr_array_index(self->threads, i), time);
  for (guint i = 0; i < self->tables->len; i++) {
    const StsItems *items = g_ptr_array_index(self->tables, i);
    n_events += sts_times_search(items->start, 0, items->table.n_rows, time);
  }
  return n_events;
}

/* The time of the event that has @n_before others before it. */
static StsTime find_event(const Events *self, guint64 n_before) {
  StsRange among = self->capture->range;

  while (among.start < among.end) {
    StsTime middle = among.start + sts_range_length(among) / 2;
    if (count_before(self, middle + 1) > n_before)
      among.end = middle;
    else
      among.start = middle + 1;
  }
  return among.start;
}

/* A span that lasts into the crowd of events is no stray one, and neither is one that lasts beyond it. */
static void extend_by_spans(const StsCapture *capture, const StsItems *items, StsRange crowd,
                            StsRange *extent) {
  const StsTime edges[] = {crowd.start, crowd.end};

  for (guint i = 0; i < G_N_ELEMENTS(edges); i++) {
    guint32 row = sts_items_find(items, edges[i]);
    if (row != STS_NO_ROW && sts_spot_check_item(capture, items, row, 0) &&
        !(items->flags[row] & STS_ITEM_OPEN))
      extend(extent, sts_items_range(items, row));
  }
}

static StsRange find_crowd(const Events *self) {
  guint64 n_events = count_before(self, STS_TIME_LIMIT), n_strays = n_events / STRAY_FRACTION;

  if (n_events == 0)
    return NO_EXTENT;
  StsRange crowd = {find_event(self, n_strays), find_event(self, n_events - 1 - n_strays)}, extent = crowd;
  for (guint i = 0; i < self->tables->len; i++)
    extend_by_spans(self->capture, g_ptr_array_index(self->tables, i), crowd, &extent);
  return extent;
}

static void add_table(Events *self, const StsItems *items) {
  if (items->table.n_rows > 0)
    g_ptr_array_add(self->tables, (gpointer)items);
}

static void add_thread(Events *self, StsThread *thread) {
  g_ptr_array_add(self->threads, thread);
  add_table(self, &thread->file_operations);
  for (guint32 i = 0; i < thread->marker_tracks.table.n_rows; i++)
    add_table(self, &sts_capture_track(self->capture, thread->marker_tracks.row[i])->items);
}

static StsThreadId find_most_sampled(const Events *self) {
  const StsThread *best = NULL;

  for (guint i = 0; i < self->threads->len; i++) {
    const StsThread *thread = g_ptr_array_index(self->threads, i);
    if (!best || thread->samples.table.n_rows > best->samples.table.n_rows)
      best = thread;
  }
  return best && sts_thread_has_stacks(self->capture, best) ? best->channel.index : STS_NO_THREAD;
}

/* The devices, if there are any; else the other processes. */
static guint unfold_alternative(const StsCapture *capture) {
  gboolean has_devices = capture->counts.disk_requests + capture->counts.gpu_packets > 0;

  return STS_DEFAULT_FOLDED &
         ~(has_devices ? 1U << STS_GROUP_DISKS | 1U << STS_GROUP_GPU : 1U << STS_GROUP_OTHERS);
}

StsFirstView sts_find_first_view(const StsCapture *capture, guint32 target) {
  g_autofree guint8 *in_program = sts_program_mark_threads(capture, target);
  g_autoptr(GPtrArray) threads = g_ptr_array_new(), tables = g_ptr_array_new();
  Events events = {capture, threads, tables};
  StsFirstView view = {sts_view_all(capture), STS_DEFAULT_FOLDED, STS_NO_THREAD};
  StsRange extent = NO_EXTENT;

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    StsThread *thread = sts_capture_thread(capture, id);

    if (!in_program[id] || sts_thread_is_blank(capture, thread))
      continue;
    add_thread(&events, thread);
    extend(&extent, thread->lifetime);
  }
  if (threads->len == 0)
    view.folded = unfold_alternative(capture);
  if (!sts_capture_has_scheduling(capture) && tables->len == 0)
    view.charted = find_most_sampled(&events);
  /* With switches, a thread that does nothing is stalled, and that is worth seeing. */
  if (!sts_capture_has_scheduling(capture))
    extent = find_crowd(&events);
  if (sts_range_length(extent) > 0 && sts_range_length(extent) < sts_range_length(view.range) / 2)
    view.range = sts_view_fit(capture, view.range, extent);
  return view;
}
