#include "sts-group-figures.h"

#include "sts-labels.h"
#include "sts-order.h"

typedef struct {
  StsThreadId readier;
  StsStackId stack; /* the readier's whole one */
  gboolean is_inferred;
} Wake;

typedef struct StsWakeCount {
  guint64 last; /* position */
  guint32 count;
} WakeCount;

void sts_wakes_init(StsWakes *self, const StsCapture *capture) {
  *self = (StsWakes){capture, .functions = g_new0(guint32, capture->stacks.table.n_rows),
                     .placed = g_array_new(FALSE, FALSE, sizeof(Wake))};
}

void sts_wakes_clear(StsWakes *self) {
  sts_id_map_clear(&self->numbers);
  sts_id_map_clear(&self->function_numbers);
  g_free(self->functions);
  g_array_unref(self->placed);
}

void sts_wakes_reset(StsWakes *self) {
  sts_id_map_clear(&self->numbers);
  g_array_set_size(self->placed, 0);
}

/* One for each thread, and one for interrupts. */
static guint32 count_plain(const StsWakes *self) {
  return self->capture->threads->len + 1;
}

/* From 1, by the name that is shown. */
static guint32 number_function(StsWakes *self, StsStackId stack) {
  if (self->functions[stack] == 0) {
    const char *name =
        sts_stack_get_function(self->capture, sts_stacks_skip_system(&self->capture->stacks, stack));
    self->functions[stack] =
        1 + (*name ? 1 + sts_id_map_number(&self->function_numbers, GPOINTER_TO_SIZE(name)) : 0);
  }
  return self->functions[stack] - 1;
}

static guint32 number_wake(StsWakes *self, Wake wake) {
  guint32 place = number_function(self, wake.stack) << 1 | wake.is_inferred;

  if (place == 0)
    return MIN(wake.readier, self->capture->threads->len);
  guint32 number = sts_id_map_number(&self->numbers, sts_id_pair(wake.readier, place));
  if (number == self->placed->len)
    g_array_append_val(self->placed, wake);
  return count_plain(self) + number;
}

static Wake get_wake(const StsWakes *self, guint32 number) {
  if (number >= count_plain(self))
    return g_array_index(self->placed, Wake, number - count_plain(self));
  return (Wake){number < self->capture->threads->len ? number : STS_INTERRUPT};
}

guint32 sts_wakes_number_placed(StsWakes *self, const StsRuns *runs, guint32 row) {
  Wake wake = {runs->readier[row], .is_inferred = sts_runs_readier_is_inferred(runs, row)};

  if (wake.readier == STS_NO_THREAD)
    return STS_NO_ID;
  /* An interrupt's outer frames are those of whatever it interrupted. */
  if (wake.readier != STS_INTERRUPT && runs->readier_stack)
    wake.stack = runs->readier_stack[row];
  return number_wake(self, wake);
}

void sts_wakes_adopt(StsWakes *self, const StsWakes *other, StsTimedItem *items, guint32 n_items) {
  g_autofree guint32 *numbers = g_new(guint32, other->placed->len);
  guint32 n_plain = count_plain(self), n_placed = other->placed->len;

  for (guint32 i = 0; i < n_placed; i++)
    numbers[i] = number_wake(self, g_array_index(other->placed, Wake, i));
  for (guint32 i = 0; n_placed > 0 && i < n_items; i++)
    if (items[i].wake - n_plain < n_placed)
      items[i].wake = numbers[items[i].wake - n_plain];
}

void sts_figure_room_clear(StsFigureRoom *self) {
  g_free(self->times);
  g_free(self->counts);
}

static void make_room(StsFigureRoom *self, gsize n_times, gsize n_counts) {
  if (n_times > self->n_times) {
    g_free(self->times);
    self->times = g_new(StsTime, self->n_times = MAX(n_times, 2 * self->n_times));
  }
  if (n_counts > self->n_counts) {
    g_free(self->counts);
    self->counts = g_new0(WakeCount, self->n_counts = MAX(n_counts, 2 * self->n_counts));
  }
}

/* Of those that are as common, the one whose count is reached first. Sets the @counts to 0 again. */
static guint32 find_commonest(const StsTimedItem *items, guint32 n_items, WakeCount *counts, guint32 most) {
  guint32 commonest = STS_NO_ID;
  guint64 reached = G_MAXUINT64;

  for (const StsTimedItem *item = items; item < items + n_items; item++) {
    if (item->wake == STS_NO_ID)
      continue;
    if (G_UNLIKELY(counts[item->wake].count == most) && counts[item->wake].last < reached) {
      commonest = item->wake;
      reached = counts[item->wake].last;
    }
    counts[item->wake] = (WakeCount){0};
  }
  return commonest;
}

void sts_group_compute_figures(StsGroup *group, const StsTimedItem *items, guint32 n_items,
                               const StsWakes *wakes, StsFigureRoom *room) {
  StsGroup sums = *group;

  make_room(room, n_items, count_plain(wakes) + wakes->placed->len);
  StsTime *times = room->times;
  WakeCount *counts = room->counts;
  for (const StsTimedItem *item = items; item < items + n_items; item++) {
    if (item->min_depth > sums.depth)
      continue;
    times[sums.n_timed++] = item->time;
    sums.total = sts_add_saturating(sums.total, item->time);
    sums.max = MAX(sums.max, item->time);
    if (item->inferred & STS_INFERRED_STACK)
      sums.borrowed = sts_add_saturating(sums.borrowed, item->time);
    if (item->inferred & STS_INFERRED_READIER_STACK)
      sums.borrowed_by_readier = sts_add_saturating(sums.borrowed_by_readier, item->time);
    if (item->wake == STS_NO_ID)
      continue;
    WakeCount *wake = &counts[item->wake];
    *wake = (WakeCount){MAX(wake->last, item->position), wake->count + 1};
    sums.n_readied = MAX(sums.n_readied, wake->count);
  }
  if (sums.n_readied > 0) {
    Wake wake = get_wake(wakes, find_commonest(items, n_items, counts, sums.n_readied));
    sums.readier = wake.readier;
    sums.readier_stack = sts_stacks_skip_system(&wakes->capture->stacks, wake.stack);
    sums.readier_is_inferred = wake.is_inferred;
  }
  sums.p95 = sts_percentile(times, sums.n_timed, 95);
  *group = sums;
}
