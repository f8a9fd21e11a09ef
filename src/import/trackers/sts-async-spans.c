#include "sts-async-spans.h"

#include "sts-key-map.h"
#include "sts-span-pairer.h"

static const StsColumn schema[] = {
    STS_COLUMN(StsAsyncSpans, time),           STS_COLUMN(StsAsyncSpans, number),
    STS_COLUMN(StsAsyncSpans, scope),          STS_COLUMN(StsAsyncSpans, track),
    STS_COLUMN(StsAsyncSpans, row_or_name),    STS_SPARSE_COLUMN(StsAsyncSpans, arguments),
    STS_SPARSE_COLUMN(StsAsyncSpans, process), {0},
};

/* Who has a plain id in use, if it is read as a global one. */
typedef struct {
  guint32 process, n_open;
  guint32 is_contested; /* processes had it open at once, or one came to end a span that another had ended */
} Holder;

G_STATIC_ASSERT(sizeof(Holder) <= sizeof((StsKeySlot *)NULL)->values);

void sts_async_spans_init(StsAsyncSpans *self) {
  *self = (StsAsyncSpans){.table.schema = schema};
}

static guint32 add_edge(StsAsyncSpans *self, const StsTraceEvent *event, guint32 track, guint32 row_or_name) {
  guint32 edge = sts_table_append(&self->table);

  self->time[edge] = event->time;
  self->number[edge] = event->id.number;
  self->scope[edge] = event->id.scope;
  self->track[edge] = track;
  self->row_or_name[edge] = row_or_name;
  guint32 process = event->has_plain_id ? event->actor.pid + 1 : 0;
  STS_SPARSE_SET(self, process, edge, process);
  if (self->first_process == 0)
    self->first_process = process;
  self->has_several_processes |= process != 0 && process != self->first_process;
  return edge;
}

void sts_async_spans_begin(StsAsyncSpans *self, const StsTraceEvent *event, const StsTrack *track,
                           guint32 row) {
  add_edge(self, event, track->channel.index, row);
}

void sts_async_spans_end(StsAsyncSpans *self, const StsTraceEvent *event) {
  guint32 edge = add_edge(self, event, STS_NO_ROW, event->name);

  STS_SPARSE_SET(self, arguments, edge, event->arguments);
}

static StsKey get_id(const StsAsyncSpans *self, guint32 edge, guint32 process) {
  return (StsKey){sts_id_pair(self->scope[edge], process), self->number[edge]};
}

/* Returns whether the edge's id is contested. */
static gboolean follow_holder(const StsAsyncSpans *self, StsKeyMap *holders, guint32 edge) {
  StsKeySlot *slot = sts_key_map_ensure(holders, get_id(self, edge, 0));
  Holder *holder = (Holder *)slot->values;
  guint32 process = self->process[edge];

  if (self->track[edge] != STS_NO_ROW) {
    holder->is_contested |= holder->n_open++ > 0 && holder->process != process;
    holder->process = process;
  } else if (holder->n_open == 0) {
    holder->is_contested |= holder->process == process;
  } else if (--holder->n_open == 0 && holder->process == process && !holder->is_contested) {
    sts_key_map_remove(holders, slot);
    return FALSE;
  }
  return holder->is_contested != 0;
}

static gboolean is_contested(const StsAsyncSpans *self, const StsKeyMap *holders, guint32 edge) {
  const StsKeySlot *slot = self->process[edge] != 0 ? sts_key_map_find(holders, get_id(self, edge, 0)) : NULL;

  return slot && ((const Holder *)slot->values)->is_contested;
}

/* Returns FALSE for an end without a begin. A span that has ended does not begin again. */
static gboolean pair_edge(const StsAsyncSpans *self, StsCapture *capture, StsSpanPairer *pairer, guint32 edge,
                          guint32 process) {
  StsKey id = get_id(self, edge, process);

  if (self->track[edge] == STS_NO_ROW) {
    StsSpanEnd end = {self->time[edge], -1, self->row_or_name[edge], STS_SPARSE_GET(self, arguments, edge)};
    return sts_span_pairer_end_async(pairer, id, self->scope[edge] == 0, &end);
  }
  StsItems *items = &sts_capture_track(capture, self->track[edge])->items;
  if (items->flags[self->row_or_name[edge]] & STS_ITEM_OPEN)
    sts_span_pairer_begin_async(pairer, id, items, self->row_or_name[edge]);
  return TRUE;
}

/* A contested id is paired within each process first, and what that leaves over between them, by name. */
guint64 sts_async_spans_pair(StsAsyncSpans *self, StsCapture *capture) {
  g_auto(StsKeyMap) holders = {0};
  g_autoptr(StsSpanPairer) pairer = sts_span_pairer_new(capture);
  g_autoptr(GArray) left_over = g_array_new(FALSE, FALSE, sizeof(guint32));
  guint64 n_unmatched = 0;
  gboolean has_contest = FALSE;

  sts_sort_by_time(&self->table, self->time);
  for (guint32 edge = 0; self->has_several_processes && edge < self->table.n_rows; edge++)
    if (self->process[edge] != 0)
      has_contest |= follow_holder(self, &holders, edge);
  for (guint32 edge = 0; edge < self->table.n_rows; edge++) {
    if (!has_contest || !is_contested(self, &holders, edge))
      n_unmatched += !pair_edge(self, capture, pairer, edge, 0);
    else if (!pair_edge(self, capture, pairer, edge, self->process[edge]) || self->track[edge] != STS_NO_ROW)
      g_array_append_val(left_over, edge);
  }
  for (guint i = 0; i < left_over->len; i++) {
    guint32 edge = g_array_index(left_over, guint32, i);
    gboolean is_nameless_end = self->track[edge] == STS_NO_ROW && self->row_or_name[edge] == STS_NO_STRING;
    n_unmatched += is_nameless_end || !pair_edge(self, capture, pairer, edge, 0);
  }
  sts_table_clear(&self->table);
  return n_unmatched;
}
