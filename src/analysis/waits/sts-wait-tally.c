#include "sts-wait-tally.h"

#include "sts-lost-waits.h"
#include "sts-order.h"

/* The wait that was last added to some lost time. */
typedef struct {
  StsElement first_try;
  guint32 last_row;
  StsTime time;
} Latest;

/* Adds up some of the threads, or merges those sums. */
typedef struct {
  StsWaitTally *tally;
  StsIdMap awaited_numbers, pairs, edge_numbers;
  GArray *latest_awaited, *latest_edges; /* Latest */
  StsStringId *functions;                /* for each stack, its own function plus one; 0 until it is needed */
  StsThreadId last_waiter;
} Counter;

void sts_wait_sum_add(StsWaitSum *self, const StsWaitSum *other) {
  self->time = sts_add_saturating(self->time, other->time);
  self->inferred = sts_add_saturating(self->inferred, other->inferred);
  self->count += other->count;
  self->is_deadlocked |= other->is_deadlocked;
  if (other->longest_time > self->longest_time) {
    self->longest = other->longest;
    self->longest_time = other->longest_time;
  }
}

/* As a later piece of the same stall does, a sleep after a spin, and a retry. */
static gboolean continues(const Latest *latest, const StsRuns *runs, StsElement element) {
  return latest->time > 0 && latest->first_try.owner == element.owner &&
         (latest->last_row == element.row || (latest->last_row + 1 == element.row &&
                                              sts_runs_have_wait_flag(runs, element.row, STS_WAIT_RETRY)));
}

static void add_piece(StsWaitSum *lost, Latest *latest, const StsRuns *runs, const StsLostWait *piece) {
  StsTime time = sts_range_length(piece->range);
  gboolean is_new = !continues(latest, runs, piece->element);

  if (is_new)
    *latest = (Latest){piece->element};
  else if (latest->first_try.row == piece->element.row)
    latest->first_try = piece->element;
  latest->last_row = piece->element.row;
  latest->time += time;
  sts_wait_sum_add(lost, &(StsWaitSum){time, piece->is_inferred ? time : 0, is_new, piece->is_deadlocked,
                                       latest->first_try, latest->time});
}

static StsStringId find_function(Counter *self, const StsRuns *runs, const StsLostWait *piece) {
  StsStackId stack = STS_SPARSE_GET(runs, stack, piece->element.row);

  /* Where a thread loses its core is chance. */
  if (piece->element.kind != STS_ELEMENT_STALL || piece->wait.kind == STS_WAIT_CORE ||
      piece->wait.kind == STS_WAIT_QUOTA || stack == STS_NO_STACK)
    return STS_NO_STRING;
  if (self->functions[stack] == 0)
    self->functions[stack] = sts_stacks_find_own_function(&self->tally->capture->stacks, stack) + 1;
  return self->functions[stack] - 1;
}

static inline guint32 number_awaited(Counter *self, StsWait wait, StsStringId function) {
  guint32 number = sts_id_map_number(
      &self->awaited_numbers, wait.resource != STS_NO_RESOURCE ? sts_id_pair(STS_N_WAIT_KINDS, wait.resource)
                                                               : sts_id_pair(wait.kind, function));

  if (number == self->tally->awaited->len) {
    g_array_append_vals(self->tally->awaited,
                        &(StsAwaited){wait, function, .waiter = STS_NO_THREAD, .holder = STS_NO_THREAD}, 1);
    g_array_set_size(self->latest_awaited, number + 1);
  }
  return number;
}

static guint32 find_awaited(Counter *self, const StsRuns *runs, const StsLostWait *piece) {
  if (sts_capture_resource(self->tally->capture, piece->wait.resource)->name != STS_NO_STRING)
    return number_awaited(self, piece->wait, STS_NO_STRING);
  return number_awaited(self, (StsWait){piece->wait.kind}, find_function(self, runs, piece));
}

static void on_piece(const StsLostWait *piece, gpointer data) {
  Counter *self = data;
  StsWaitTally *tally = self->tally;
  StsThreadId waiter = piece->element.owner;
  const StsRuns *runs = &sts_capture_thread(tally->capture, waiter)->runs;
  guint32 number = find_awaited(self, runs, piece);
  guint32 pair = sts_id_map_number(&self->pairs, sts_id_pair(waiter, piece->holder));
  guint32 edge = sts_id_map_number(&self->edge_numbers, sts_id_pair(pair, number));
  StsAwaited *awaited = &g_array_index(tally->awaited, StsAwaited, number);
  StsWait own = sts_runs_get_wait(tally->capture, runs, piece->element.row);

  if (edge == tally->edges->len) {
    g_array_append_vals(tally->edges, &(StsWaitEdge){waiter, piece->holder, number}, 1);
    g_array_set_size(self->latest_edges, edge + 1);
  }
  add_piece(&awaited->lost, &g_array_index(self->latest_awaited, Latest, number), runs, piece);
  add_piece(&g_array_index(tally->edges, StsWaitEdge, edge).lost,
            &g_array_index(self->latest_edges, Latest, edge), runs, piece);
  awaited->is_of_stalls |= piece->element.kind == STS_ELEMENT_STALL && own.kind == piece->wait.kind &&
                           own.resource == piece->wait.resource;
  tally->lost = sts_add_saturating(tally->lost, sts_range_length(piece->range));
  tally->n_waiters += waiter != self->last_waiter;
  self->last_waiter = waiter;
}

static void begin_counting(Counter *self, StsCapture *capture) {
  StsWaitTally *tally = g_atomic_rc_box_new(StsWaitTally);

  *tally = (StsWaitTally){g_object_ref(capture), g_array_new(FALSE, FALSE, sizeof(StsAwaited)),
                          g_array_new(FALSE, FALSE, sizeof(StsWaitEdge))};
  *self = (Counter){tally, .latest_awaited = g_array_new(FALSE, TRUE, sizeof(Latest)),
                    g_array_new(FALSE, TRUE, sizeof(Latest)),
                    g_new0(StsStringId, capture->stacks.table.n_rows), STS_NO_THREAD};
}

static StsWaitTally *end_counting(Counter *self) {
  sts_id_map_clear(&self->awaited_numbers);
  sts_id_map_clear(&self->pairs);
  sts_id_map_clear(&self->edge_numbers);
  g_array_unref(self->latest_awaited);
  g_array_unref(self->latest_edges);
  g_free(self->functions);
  return self->tally;
}

static void begin_part(gpointer part, gconstpointer whole) {
  begin_counting(part, ((const Counter *)whole)->tally->capture);
}

/* No other part has its waiters, so its edges are new. */
static void merge_part(gpointer counter, gpointer data) {
  Counter *self = data;
  g_autoptr(StsWaitTally) part = end_counting(counter);
  g_autofree guint32 *numbers = g_new0(guint32, part->awaited->len + 1);

  for (guint32 i = 0; i < part->awaited->len; i++) {
    const StsAwaited *theirs = sts_wait_tally_get_awaited(part, i);
    numbers[i] = number_awaited(self, theirs->wait, theirs->function);
    StsAwaited *awaited = &g_array_index(self->tally->awaited, StsAwaited, numbers[i]);
    sts_wait_sum_add(&awaited->lost, &theirs->lost);
    awaited->is_of_stalls |= theirs->is_of_stalls;
  }
  for (guint32 i = 0; i < part->edges->len; i++)
    g_array_index(part->edges, StsWaitEdge, i).awaited = numbers[sts_wait_tally_get_edge(part, i)->awaited];
  g_array_append_vals(self->tally->edges, part->edges->data, part->edges->len);
  self->tally->lost = sts_add_saturating(self->tally->lost, part->lost);
  self->tally->n_waiters += part->n_waiters;
}

/* Counts each resource's waiters or holders, and finds the one with most time. */
static void find_main_threads(StsWaitTally *self, gboolean of_holders) {
  g_autofree StsTime *times = g_new0(StsTime, self->edges->len + 1);
  g_auto(StsIdMap) numbers = {0};

  for (guint32 i = 0; i < self->edges->len; i++) {
    const StsWaitEdge *edge = sts_wait_tally_get_edge(self, i);
    StsAwaited *awaited = &g_array_index(self->awaited, StsAwaited, edge->awaited);
    StsThreadId thread = of_holders ? edge->holder : edge->waiter;
    StsTime *most = of_holders ? &awaited->held : &awaited->waited;

    if (thread == STS_NO_THREAD)
      continue;
    StsTime *time = &times[sts_id_map_number(&numbers, sts_id_pair(edge->awaited, thread))];
    *(of_holders ? &awaited->n_holders : &awaited->n_waiters) += *time == 0;
    *time = sts_add_saturating(*time, edge->lost.time);
    if (*time > *most) {
      *most = *time;
      *(of_holders ? &awaited->holder : &awaited->waiter) = thread;
    }
  }
}

static int compare_lost(const StsWaitSum *a, const StsWaitSum *b) {
  return (a->time < b->time) - (a->time > b->time);
}

static int compare_awaited(gconstpointer left, gconstpointer right, gpointer tally) {
  return compare_lost(&sts_wait_tally_get_awaited(tally, *(const guint32 *)left)->lost,
                      &sts_wait_tally_get_awaited(tally, *(const guint32 *)right)->lost);
}

static int compare_edges(gconstpointer left, gconstpointer right) {
  return compare_lost(&((const StsWaitEdge *)left)->lost, &((const StsWaitEdge *)right)->lost);
}

static void sort(StsWaitTally *self) {
  guint32 n_awaited = self->awaited->len;
  g_autofree guint32 *order = g_new(guint32, n_awaited + 1);
  g_autofree guint32 *places = g_new(guint32, n_awaited + 1);
  GArray *sorted = g_array_sized_new(FALSE, FALSE, sizeof(StsAwaited), n_awaited);

  for (guint32 i = 0; i < n_awaited; i++)
    order[i] = i;
  g_qsort_with_data(order, (int)n_awaited, sizeof *order, compare_awaited, self);
  for (guint32 i = 0; i < n_awaited; i++) {
    places[order[i]] = i;
    g_array_append_vals(sorted, sts_wait_tally_get_awaited(self, order[i]), 1);
  }
  g_array_unref(self->awaited);
  self->awaited = sorted;
  for (guint32 i = 0; i < self->edges->len; i++)
    g_array_index(self->edges, StsWaitEdge, i).awaited = places[sts_wait_tally_get_edge(self, i)->awaited];
  g_array_sort(self->edges, compare_edges);
}

StsWaitTally *sts_wait_tally_new(StsSelection *selection, StsQueryContext *context, GError **error) {
  static const StsLostWaitVisitor visitor = {sizeof(Counter), begin_part, on_piece, merge_part};
  Counter whole;

  begin_counting(&whole, selection->capture);
  sts_map_lost_waits(selection, context, &visitor, &whole);
  StsWaitTally *self = end_counting(&whole);
  if (sts_query_context_check(context, NULL)) {
    sort(self);
    find_main_threads(self, FALSE);
    find_main_threads(self, TRUE);
  }
  return sts_query_context_finish(context, self, sts_wait_tally_unref, error);
}

StsWaitTally *sts_wait_tally_ref(StsWaitTally *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  StsWaitTally *self = data;

  g_array_unref(self->awaited);
  g_array_unref(self->edges);
  g_object_unref(self->capture);
}

void sts_wait_tally_unref(StsWaitTally *self) {
  g_atomic_rc_box_release_full(self, clear);
}

static void choose(StsFilter *filter, StsFacet facet, const GArray *values) {
  sts_filter_clear(filter, STS_FACET_BIT(facet));
  sts_filter_add_all(filter, facet, values);
}

/* The filters know only a stall's own wait, so for a spin, or a sleep between tries, its threads stand in. */
static void narrow_to_waiters(const StsWaitTally *self, const guint32 *awaited, guint n_awaited,
                              StsFilter *filter) {
  g_autofree guint8 *is_wanted = g_new0(guint8, self->awaited->len);
  g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(guint32));

  for (guint i = 0; i < n_awaited; i++)
    is_wanted[awaited[i]] = TRUE;
  for (guint32 i = 0; i < self->edges->len; i++)
    if (is_wanted[sts_wait_tally_get_edge(self, i)->awaited])
      g_array_append_val(threads, sts_wait_tally_get_edge(self, i)->waiter);
  choose(filter, STS_FACET_THREAD, threads);
}

void sts_wait_tally_narrow(const StsWaitTally *self, const guint32 *awaited, guint n_awaited,
                           StsFilter *filter) {
  g_autoptr(GArray) resources = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_autoptr(GArray) kinds = g_array_new(FALSE, FALSE, sizeof(guint32));
  gboolean is_of_stalls = FALSE;

  for (guint i = 0; i < n_awaited; i++) {
    const StsAwaited *each = sts_wait_tally_get_awaited(self, awaited[i]);

    is_of_stalls |= each->is_of_stalls;
    g_array_append_vals(kinds, &(guint32){each->wait.kind}, 1);
    g_array_append_vals(resources, &each->wait.resource, each->wait.resource != STS_NO_RESOURCE);
    g_array_append_vals(functions, &each->function, each->function != STS_NO_STRING);
  }
  if (!is_of_stalls)
    narrow_to_waiters(self, awaited, n_awaited, filter);
  else if (resources->len == n_awaited)
    choose(filter, STS_FACET_RESOURCE, resources);
  else
    choose(filter, STS_FACET_WAIT, kinds);
  if (is_of_stalls && functions->len == n_awaited)
    choose(filter, STS_FACET_FUNCTION, functions);
}
