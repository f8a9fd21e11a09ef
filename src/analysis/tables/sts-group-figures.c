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

static guint32 count_plain(const StsWakes *self) {
  return sts_wakes_number_plain(self, STS_INTERRUPT, TRUE) + 1;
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

guint32 sts_wakes_number_placed(StsWakes *self, StsThreadId readier, StsStackId stack, gboolean is_inferred) {
  guint32 plain = sts_wakes_number_plain(self, readier, is_inferred), function = number_function(self, stack);

  if (function == 0)
    return plain;
  guint32 number = sts_id_map_number(&self->numbers, sts_id_pair(plain, function));
  if (number == self->placed->len)
    g_array_append_vals(self->placed, &(Wake){readier, stack, is_inferred}, 1);
  return count_plain(self) + number;
}

static Wake get_wake(const StsWakes *self, guint32 number) {
  if (number >= count_plain(self))
    return g_array_index(self->placed, Wake, number - count_plain(self));
  return (Wake){number / 2 < self->capture->threads->len ? number / 2 : STS_INTERRUPT,
                .is_inferred = number % 2 != 0};
}

void sts_wakes_adopt(StsWakes *self, const StsWakes *other, StsStreak *streaks, guint32 n_streaks) {
  g_autofree guint32 *numbers = g_new(guint32, other->placed->len);
  guint32 n_plain = count_plain(self), n_placed = other->placed->len;

  for (guint32 i = 0; i < n_placed; i++) {
    const Wake *wake = &g_array_index(other->placed, Wake, i);
    numbers[i] = sts_wakes_number_placed(self, wake->readier, wake->stack, wake->is_inferred);
  }
  for (guint32 i = 0; n_placed > 0 && i < n_streaks; i++)
    if (streaks[i].wake - n_plain < n_placed)
      streaks[i].wake = numbers[streaks[i].wake - n_plain];
}

void sts_figure_room_clear(StsFigureRoom *self) {
  g_free(self->times);
  g_free(self->counts);
  g_free(self->counted);
}

static void make_room(StsFigureRoom *self, gsize n_times, gsize n_counts) {
  if (n_times > self->n_times) {
    g_free(self->times);
    self->times = g_new(StsTime, self->n_times = MAX(n_times, 2 * self->n_times));
  }
  if (n_counts > self->n_counts) {
    g_free(self->counts);
    self->counts = g_new0(WakeCount, self->n_counts = MAX(n_counts, 2 * self->n_counts));
    self->counted = g_renew(guint32, self->counted, self->n_counts + 1);
  }
}

/* Of those that are as common, it is the one whose count is reached first. Sets the counts to 0 again. */
static void find_commonest(StsGroup *group, const StsWakes *wakes, StsFigureRoom *room, guint32 n_counted) {
  WakeCount best = {0};
  guint32 commonest = 0;

  for (guint32 i = 0; i < n_counted; i++) {
    WakeCount *each = &room->counts[room->counted[i]];
    if (each->count > best.count || (each->count == best.count && each->last < best.last)) {
      best = *each;
      commonest = room->counted[i];
    }
    *each = (WakeCount){0};
  }
  Wake wake = get_wake(wakes, commonest);
  group->n_readied = best.count;
  group->readier = wake.readier;
  group->readier_stack = sts_stacks_skip_system(&wakes->capture->stacks, wake.stack);
  group->readier_is_inferred = wake.is_inferred;
}

static void add_borrowed(StsGroup *group, StsInferences inferred, StsTime time) {
  if (inferred & STS_INFERRED_STACK)
    group->borrowed = sts_add_saturating(group->borrowed, time);
  if (inferred & STS_INFERRED_READIER_STACK)
    group->borrowed_by_readier = sts_add_saturating(group->borrowed_by_readier, time);
}

void sts_group_compute_figures(StsGroup *group, StsGroupStreaks own, const StsWakes *wakes,
                               StsFigureRoom *room) {
  enum { AHEAD = 16 };
  guint32 n_timed = 0, n_counted = 0, depth = group->depth;
  StsTime total = 0, max = 0;

  make_room(room, group->count, count_plain(wakes) + wakes->placed->len);
  const StsFigureRoom into = *room;
  for (guint32 i = 0; i < own.n_rows; i++) {
    const StsStreak *streak = &own.streaks[own.rows[i]];
    StsTime sum = 0;

    if (own.n_rows - i > 2 * AHEAD) {
      __builtin_prefetch(&own.streaks[own.rows[i + 2 * AHEAD]]);
      __builtin_prefetch(&own.times[own.streaks[own.rows[i + AHEAD]].first_time]);
    }
    if (streak->min_depth > depth)
      continue;
    for (const StsTime *time = own.times + streak->first_time, *end = time + streak->n_times; time < end;
         time++) {
      into.times[n_timed++] = *time;
      sum = sts_add_saturating(sum, *time);
      max = MAX(max, *time);
    }
    total = sts_add_saturating(total, sum);
    if (streak->inferred & (STS_INFERRED_STACK | STS_INFERRED_READIER_STACK))
      add_borrowed(group, streak->inferred, sum);
    if (streak->wake == STS_NO_ID)
      continue;
    WakeCount *wake = &into.counts[streak->wake];
    into.counted[n_counted] = streak->wake;
    n_counted += wake->count == 0;
    wake->count += streak->n_times;
    wake->last = MAX(wake->last, streak->position);
  }
  if (n_counted > 0)
    find_commonest(group, wakes, room, n_counted);
  group->n_timed = n_timed;
  group->total = total;
  group->max = max;
  group->p95 = sts_percentile(room->times, n_timed, 95);
}
