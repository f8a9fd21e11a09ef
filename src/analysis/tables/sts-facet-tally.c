#include "sts-facet-tally.h"

#include "sts-order.h"

/* How far a value's time on a thread is already counted, since spans of one name can overlap. */
typedef struct {
  StsThreadId thread;
  StsTime until;
} Cover;

/* Most rows share a few small values, and each addition to a total has to wait for the one before. So rows
 * take turns among several totals for such a value, which merging puts together. */
enum { N_SMALL = 64, N_TURNS = 4 };

/* A tally is made for each part of each query, so it must be quick to zero. */
static guint32 count_direct(const StsCapture *capture, StsFacet facet) {
  enum { FEW = 256, MOST = 1 << 16, EVENTS_PER_VALUE = 64 };
  StsDomain domain = sts_facets[facet].domain;
  gboolean has_many = domain == STS_DOMAIN_READIERS || domain == STS_DOMAIN_STRINGS ||
                      domain == STS_DOMAIN_FUNCTIONS || domain == STS_DOMAIN_RESOURCES;

  return has_many ? CLAMP(capture->counts.events / EVENTS_PER_VALUE, FEW, MOST) : FEW;
}

void sts_facet_tally_init(StsFacetTally *self, const StsCapture *capture, StsFacet facet) {
  guint32 n_direct = count_direct(capture, facet);

  *self = (StsFacetTally){g_array_new(FALSE, FALSE, sizeof(StsFacetTotal)),
                          g_array_new(FALSE, TRUE, sizeof(Cover)),
                          g_new0(guint32, (gsize)N_SMALL * N_TURNS + n_direct), n_direct};
}

static guint32 add_value(StsFacetTally *self, guint32 value) {
  g_array_append_vals(self->totals, &(StsFacetTotal){.value = value}, 1);
  return self->totals->len - 1;
}

static guint32 find_other(StsFacetTally *self, guint32 value) {
  guint32 place = sts_id_map_get(&self->others, value);

  if (place == STS_NO_ID)
    sts_id_map_set(&self->others, value, place = add_value(self, value));
  return place;
}

/* The values from STS_INTERRUPT up wrap round to the first places, so the common ones take no branch. */
static inline guint32 find_place(StsFacetTally *self, guint32 value) {
  guint32 index = value - STS_INTERRUPT;

  if (G_UNLIKELY(index >= self->n_direct))
    return find_other(self, value);
  if (G_UNLIKELY(self->places[index] == 0))
    self->places[index] = add_value(self, value) + 1;
  return self->places[index] - 1;
}

static inline StsFacetTotal *find_total(StsFacetTally *self, guint32 value) {
  guint32 place = find_place(self, value);

  return &g_array_index(self->totals, StsFacetTotal, place);
}

/* What lacks a value is added up too, which takes no branch, and is dropped in the end. */
void sts_facet_tally_add(StsFacetTally *self, const guint32 *values, const StsTime *times, guint n_values) {
  StsFacetTotal *totals = (StsFacetTotal *)self->totals->data;
  guint32 *places = self->places, n_direct = self->n_direct;

  for (guint i = 0; i < n_values; i++) {
    guint32 index = values[i] - STS_INTERRUPT;
    guint32 slot = index + ((n_direct + i % N_TURNS * N_SMALL) & -(guint32)(index < N_SMALL));
    guint32 place = G_LIKELY(index < n_direct) ? places[slot] : 0;

    if (G_UNLIKELY(place-- == 0)) {
      place = index < n_direct ? add_value(self, values[i]) : find_other(self, values[i]);
      if (index < n_direct)
        places[slot] = place + 1;
      totals = (StsFacetTotal *)self->totals->data;
    }
    totals[place].time += times[i];
    totals[place].count++;
  }
}

static Cover *get_cover(StsFacetTally *self, guint32 place) {
  if (place >= self->covered->len)
    g_array_set_size(self->covered, place + 1);
  return &g_array_index(self->covered, Cover, place);
}

StsFacetTotal *sts_facet_tally_add_range(StsFacetTally *self, guint32 value, StsThreadId thread,
                                         StsSelectionCursor *cursor, StsRange range) {
  guint32 place = find_place(self, value);
  StsFacetTotal *total = &g_array_index(self->totals, StsFacetTotal, place);
  Cover *cover = get_cover(self, place);

  if (cover->thread == thread)
    range.start = MAX(range.start, cover->until);
  *cover = (Cover){thread, MAX(range.start, range.end)};
  total->time += sts_selection_cursor_overlap(cursor, range);
  total->count++;
  return total;
}

static GArray *take_totals(StsFacetTally *self) {
  sts_id_map_clear(&self->others);
  g_array_unref(self->covered);
  g_free(self->places);
  return self->totals;
}

void sts_facet_tally_merge(StsFacetTally *self, StsFacetTally *other) {
  g_autoptr(GArray) totals = take_totals(other);

  for (guint i = 0; i < totals->len; i++) {
    const StsFacetTotal *part = &g_array_index(totals, StsFacetTotal, i);
    StsFacetTotal *total = find_total(self, part->value);

    total->time += part->time;
    total->count += part->count;
    total->bytes = sts_add_saturating(total->bytes, part->bytes);
  }
}

/* Takes @by_stack. A function counts once for a stack, however often it recurses. */
static GArray *spread_over_functions(const StsCapture *capture, GArray *by_stack) {
  const StsStacks *stacks = &capture->stacks;
  StsFacetTally tally;

  sts_facet_tally_init(&tally, capture, STS_FACET_FUNCTION);
  for (guint i = 0; i < by_stack->len; i++) {
    const StsFacetTotal *stack = &g_array_index(by_stack, StsFacetTotal, i);

    for (StsStackId node = stack->value; node != STS_NO_STACK; node = stacks->parent[node]) {
      guint32 place = find_place(&tally, sts_stacks_top(stacks, node)->function);
      Cover *last_stack = get_cover(&tally, place);
      if (last_stack->until == stack->value)
        continue;
      last_stack->until = stack->value;
      g_array_index(tally.totals, StsFacetTotal, place).time += stack->time;
      g_array_index(tally.totals, StsFacetTotal, place).count += stack->count;
    }
  }
  g_array_unref(by_stack);
  return take_totals(&tally);
}

static int compare_totals(gconstpointer left, gconstpointer right) {
  const StsFacetTotal *a = left, *b = right;

  if (a->time != b->time)
    return a->time > b->time ? -1 : 1;
  return (a->value > b->value) - (a->value < b->value);
}

/* A file stays even if its operations were too short for the clock. */
GArray *sts_facet_tally_finish(StsFacetTally *self, const StsCapture *capture, StsFacet facet) {
  guint32 lacking = find_place(self, STS_LACKS_VALUE);
  GArray *totals = g_array_remove_index_fast(take_totals(self), lacking);

  if (sts_facets[facet].domain == STS_DOMAIN_FUNCTIONS)
    totals = spread_over_functions(capture, totals);
  g_array_sort(totals, compare_totals);
  guint n_kept = totals->len;
  while (sts_facets[facet].subject != STS_ABOUT_TRANSFERS && n_kept > 0 &&
         g_array_index(totals, StsFacetTotal, n_kept - 1).time == 0)
    n_kept--;
  return g_array_set_size(totals, n_kept);
}
