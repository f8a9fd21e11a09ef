#include "sts-resource-history.h"

#include <glib/gi18n.h>

#include "sts-idling.h"
#include "sts-labels.h"
#include "sts-order.h"

static const StsColumn schema[] = {
    STS_COLUMN(StsOccupancy, start),
    STS_COLUMN(StsOccupancy, end),
    STS_COLUMN(StsOccupancy, thread),
    STS_COLUMN(StsOccupancy, row),
    STS_COLUMN(StsOccupancy, n_waiters),
    STS_COLUMN(StsOccupancy, is_unsure),
    {0},
};

typedef struct {
  const StsCapture *capture;
  StsResourceId resource;
  StsOccupancy holds, waits; /* in no order, and overlapping */
} Collector;

static void add(StsOccupancy *self, StsRange range, StsThreadId thread, guint32 row, guint32 n_waiters,
                gboolean is_unsure) {
  if (sts_range_length(range) == 0 || !sts_is_thread(thread))
    return;
  guint32 stretch = sts_table_append(&self->table);
  self->start[stretch] = range.start;
  self->end[stretch] = range.end;
  self->thread[stretch] = thread;
  self->row[stretch] = row;
  self->n_waiters[stretch] = n_waiters;
  self->is_unsure[stretch] = is_unsure != FALSE;
}

/* As in a chain of causes: the kernel's workers only pass on what a device has done. */
static void blame_readier(Collector *self, const StsThread *thread, guint32 row, StsRange range) {
  StsWaitKind kind = sts_capture_resource(self->capture, self->resource)->kind;
  StsThreadId readier = thread->runs.readier[row];

  if (sts_is_thread(readier) && kind != STS_WAIT_TIMER && kind != STS_WAIT_QUOTA &&
      ((kind != STS_WAIT_DISK && kind != STS_WAIT_GPU) ||
       sts_capture_thread(self->capture, readier)->kind != STS_KIND_KERNEL))
    add(&self->holds, range, readier, 0, 0,
        sts_wait_kind_is_lock(kind) || sts_runs_readier_is_inferred(&thread->runs, row));
}

static void collect_stall(Collector *self, const StsThread *thread, guint32 row) {
  const StsEdges *edges = &thread->edges;
  StsRange waiting = sts_thread_waiting(thread, row), rest = waiting;
  gboolean is_idle = sts_thread_is_idle(self->capture, thread, row);

  add(&self->waits, waiting, thread->channel.index, row, 1, is_idle);
  for (guint32 edge = sts_edges_search(edges, waiting.start);
       edge < edges->table.n_rows && edges->start[edge] < waiting.end; edge++) {
    StsRange held = sts_range_intersect(waiting, (StsRange){edges->start[edge], edges->end[edge]});

    blame_readier(self, thread, row, (StsRange){rest.start, held.start});
    if (edges->resource[edge] == STS_NO_RESOURCE || edges->resource[edge] == self->resource)
      add(&self->holds, held, edges->holder[edge], 0, 0, edges->is_inferred[edge]);
    rest.start = held.end;
  }
  blame_readier(self, thread, row, rest);
}

/* Edges that name the resource outside its own stalls: spins, and sleeps between tries. */
static void collect_edges(Collector *self, const StsThread *thread) {
  const StsEdges *edges = &thread->edges;

  for (guint32 edge = 0; edge < edges->table.n_rows; edge++) {
    StsRange range = {edges->start[edge], edges->end[edge]};
    guint32 row =
        edges->resource[edge] == self->resource ? sts_thread_find_run(thread, range.start) : STS_NO_ROW;

    if (row == STS_NO_ROW || (range.start >= thread->runs.end[row] &&
                              STS_SPARSE_GET(&thread->runs, resource, row) == self->resource))
      continue;
    add(&self->waits, range, thread->channel.index, row, 1, FALSE);
    add(&self->holds, range, edges->holder[edge], 0, 0, edges->is_inferred[edge]);
  }
}

/* Several waiters tell of the same hold. Where they differ, the hold that ends first keeps the time. */
static void merge_holds(const StsOccupancy *holds, StsOccupancy *merged, StsQueryContext *context) {
  g_autofree guint32 *order = sts_order_by_keys(holds->end, holds->table.n_rows, FALSE, context);

  for (guint32 i = 0; i < holds->table.n_rows && sts_query_context_check(context, NULL); i++) {
    guint32 hold = order[i], last = merged->table.n_rows - 1;
    StsRange range = {MAX(holds->start[hold], i > 0 ? merged->end[last] : 0), holds->end[hold]};

    if (i > 0 && range.start == merged->end[last] && merged->thread[last] == holds->thread[hold] &&
        merged->is_unsure[last] == holds->is_unsure[hold]) {
      merged->start[last] =
          CLAMP(holds->start[hold], last > 0 ? merged->end[last - 1] : 0, merged->start[last]);
      merged->end[last] = range.end;
    } else {
      add(merged, range, holds->thread[hold], 0, 0, holds->is_unsure[hold]);
    }
  }
}

static void count_waiters(const StsOccupancy *waits, StsResourceHistory *history, StsQueryContext *context) {
  guint32 n_waits = waits->table.n_rows, n_started = 0, n_ended = 0, oldest = 0, n_held_up = 0;
  g_autofree guint32 *starts = sts_order_by_keys(waits->start, n_waits, FALSE, context);
  g_autofree guint32 *ends = sts_order_by_keys(waits->end, n_waits, FALSE, context);

  for (StsTime now = 0; n_ended < n_waits && sts_query_context_check(context, NULL);) {
    StsTime next = MIN(waits->end[ends[n_ended]],
                       n_started < n_waits ? waits->start[starts[n_started]] : STS_TIME_LIMIT);

    while (oldest < n_started && waits->end[starts[oldest]] <= now)
      oldest++;
    if (n_started > n_ended)
      add(&history->waiters, (StsRange){now, next}, waits->thread[starts[oldest]], waits->row[starts[oldest]],
          n_started - n_ended, n_held_up == 0);
    history->most_waiters = MAX(history->most_waiters, n_started - n_ended);
    for (now = next; n_started < n_waits && waits->start[starts[n_started]] == now; n_started++)
      n_held_up += !waits->is_unsure[starts[n_started]];
    for (; n_ended < n_waits && waits->end[ends[n_ended]] == now; n_ended++)
      n_held_up -= !waits->is_unsure[ends[n_ended]];
  }
}

StsResourceHistory *sts_resource_history_new(const StsCapture *capture, StsResourceId resource,
                                             StsQueryContext *context) {
  StsResourceHistory *self = g_new0(StsResourceHistory, 1);
  Collector collector = {capture, resource, {{schema}}, {{schema}}};
  StsPass pass = sts_pass_begin(context, capture->threads->len, 0.3);

  self->holders.table.schema = self->waiters.table.schema = schema;
  for (StsThreadId id = 0; id < capture->threads->len && sts_pass_reach(&pass, id); id++) {
    const StsThread *thread = sts_capture_thread(capture, id);

    for (guint32 row = 0; thread->runs.resource && row < thread->runs.table.n_rows; row++)
      if (thread->runs.resource[row] == resource)
        collect_stall(&collector, thread, row);
    collect_edges(&collector, thread);
  }
  merge_holds(&collector.holds, &self->holders, context);
  count_waiters(&collector.waits, self, context);
  sts_table_clear(&collector.holds.table);
  sts_table_clear(&collector.waits.table);
  return self;
}

void sts_resource_history_free(StsResourceHistory *self) {
  sts_table_clear(&self->holders.table);
  sts_table_clear(&self->waiters.table);
  g_free(self);
}

char *sts_resource_history_label(const StsResourceHistory *self, const StsCapture *capture, StsWaitKind kind,
                                 int row, guint32 stretch) {
  const StsOccupancy *stretches = sts_resource_history_row(self, row);
  const char *plain_name = sts_capture_thread(capture, stretches->thread[stretch])->channel.name;
  g_autofree char *name =
      *plain_name ? sts_label_text(plain_name) : sts_label_thread(capture, stretches->thread[stretch]);
  gboolean is_unsure = stretches->is_unsure[stretch];

  if (stretches == &self->holders && sts_wait_kind_is_lock(kind))
    return g_strdup_printf(is_unsure ? _("probably held by %s") : _("held by %s"), name);
  if (stretches == &self->holders)
    return g_strdup_printf(is_unsure ? _("probably waiting for %s") : _("waiting for %s"), name);
  guint n_others = stretches->n_waiters[stretch] - 1;
  return n_others == 0 ? g_strdup_printf(_("%s waits"), name)
                       : g_strdup_printf(ngettext("%s and %u other wait", "%s and %u others wait", n_others),
                                         name, n_others);
}
