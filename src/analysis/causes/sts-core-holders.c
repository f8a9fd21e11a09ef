#include "sts-core-holders.h"

#include "sts-order.h"

/* A wait that spans more slices than this is kept, and counted when its group is asked for. */
enum { FEW_SLICES = 16 };

#define MAX_SLICES G_GUINT64_CONSTANT(250000000)

typedef struct {
  StsThreadId holder;
  guint32 next; /* in its group */
  StsTime time;
} Holding;

typedef struct {
  StsHolders slices;
  guint32 next; /* in its group */
} LongWait;

typedef struct {
  guint32 holdings, long_waits; /* the first of each, plus 1 */
  guint64 n_slices;             /* of the long waits */
} Group;

struct _StsCoreHolders {
  const StsCapture *capture;
  GArray *groups, *holdings, *long_waits;
  StsIdMap holding_numbers;
  guint64 n_slices_left;
  guint32 *hints;

  /* While one group is counted. An idle core comes after the threads. */
  StsTime *times;
  GArray *touched;
};

StsCoreHolders *sts_core_holders_new(const StsCapture *capture) {
  StsCoreHolders self = {capture,
                         g_array_new(FALSE, TRUE, sizeof(Group)),
                         g_array_new(FALSE, FALSE, sizeof(Holding)),
                         g_array_new(FALSE, FALSE, sizeof(LongWait)),
                         .n_slices_left = MAX_SLICES,
                         .hints = g_new0(guint32, capture->cores->len),
                         .touched = g_array_new(FALSE, FALSE, sizeof(guint32))};

  return g_memdup2(&self, sizeof self);
}

void sts_core_holders_free(StsCoreHolders *self) {
  g_array_unref(self->groups);
  g_array_unref(self->holdings);
  g_array_unref(self->long_waits);
  g_array_unref(self->touched);
  sts_id_map_clear(&self->holding_numbers);
  g_free(self->hints);
  g_free(self->times);
  g_free(self);
}

static Group *find_group(StsCoreHolders *self, guint32 number) {
  if (number >= self->groups->len)
    g_array_set_size(self->groups, number + 1);
  return &g_array_index(self->groups, Group, number);
}

static void add_long_wait(StsCoreHolders *self, Group *group, StsHolders slices) {
  g_array_append_vals(self->long_waits, &(LongWait){slices, group->long_waits}, 1);
  group->long_waits = self->long_waits->len;
}

static void add_holding(StsCoreHolders *self, guint32 number, StsThreadId holder, StsTime time) {
  guint32 row = sts_id_map_number(&self->holding_numbers, sts_id_pair(number, holder));

  if (row == self->holdings->len) {
    g_array_append_vals(self->holdings, &(Holding){holder, find_group(self, number)->holdings}, 1);
    find_group(self, number)->holdings = self->holdings->len;
  }
  Holding *holding = &g_array_index(self->holdings, Holding, row);
  holding->time = sts_add_saturating(holding->time, time);
}

void sts_core_holders_add(StsCoreHolders *self, guint32 number, StsElement stall, StsRange range) {
  StsHolders slice = sts_holders_begin_near(self->capture, stall, range, self->hints);
  guint32 n_slices = sts_holders_count(&slice);

  if (n_slices > FEW_SLICES) {
    add_long_wait(self, find_group(self, number), slice);
    find_group(self, number)->n_slices += n_slices;
    return;
  }
  while (sts_holders_next(&slice))
    add_holding(self, number, slice.holder, slice.time);
}

void sts_core_holders_merge(StsCoreHolders *self, const StsCoreHolders *other, const guint32 *groups) {
  for (guint32 number = 0; number < other->groups->len; number++) {
    const Group *theirs = &g_array_index(other->groups, Group, number);

    find_group(self, groups[number])->n_slices += theirs->n_slices;
    for (guint32 next = theirs->holdings; next > 0;) {
      const Holding *holding = &g_array_index(other->holdings, Holding, next - 1);
      add_holding(self, groups[number], holding->holder, holding->time);
      next = holding->next;
    }
    for (guint32 next = theirs->long_waits; next > 0;) {
      const LongWait *wait = &g_array_index(other->long_waits, LongWait, next - 1);
      add_long_wait(self, find_group(self, groups[number]), wait->slices);
      next = wait->next;
    }
  }
}

static inline void count(StsCoreHolders *self, StsThreadId holder, StsTime time) {
  guint32 place = MIN(holder, self->capture->threads->len);

  if (holder == STS_NO_THREAD || time == 0)
    return;
  if (self->times[place] == 0)
    g_array_append_val(self->touched, place);
  self->times[place] = sts_add_saturating(self->times[place], time);
}

static void count_group(StsCoreHolders *self, const Group *group) {
  for (guint32 next = group->holdings; next > 0;) {
    const Holding *holding = &g_array_index(self->holdings, Holding, next - 1);
    count(self, holding->holder, holding->time);
    next = holding->next;
  }
  for (guint32 next = group->long_waits; next > 0;) {
    LongWait wait = g_array_index(self->long_waits, LongWait, next - 1);
    while (sts_holders_next(&wait.slices))
      count(self, wait.slices.holder, wait.slices.time);
    next = wait.next;
  }
}

StsThreadId sts_core_holders_find_longest(StsCoreHolders *self, guint32 number, StsTime *held) {
  guint32 n_threads = self->capture->threads->len, longest = STS_NO_THREAD;
  const Group *group = number < self->groups->len ? &g_array_index(self->groups, Group, number) : NULL;

  *held = 0;
  if (!group || group->n_slices > self->n_slices_left)
    return STS_NO_THREAD;
  self->n_slices_left -= group->n_slices;
  if (!self->times)
    self->times = g_new0(StsTime, (gsize)n_threads + 1);
  count_group(self, group);
  for (guint i = 0; i < self->touched->len; i++) {
    guint32 place = g_array_index(self->touched, guint32, i);
    if (self->times[place] > *held || (self->times[place] == *held && place < longest)) {
      longest = place;
      *held = self->times[place];
    }
    self->times[place] = 0;
  }
  g_array_set_size(self->touched, 0);
  return longest == n_threads ? STS_IDLE : longest;
}
