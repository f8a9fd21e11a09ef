#include "sts-ledger-map.h"

#include "sts-thread-map.h"

typedef struct {
  StsLedger *whole;
  StsLedger pattern; /* a copy for the parts, since the first part books in the whole itself */
  int *keeps_cuts;   /* atomic */
  StsBookkeeping how;
} Map;

typedef struct {
  StsLedger *ledger;
  gpointer result;
} Part;

static void map_steps(gpointer data, guint32 first, guint32 end, gconstpointer map) {
  const Map *self = map;
  Part *part = data;

  if (first > 0)
    part->ledger = sts_ledger_new_part(&self->pattern, g_atomic_int_get(self->keeps_cuts));
  part->result = self->how.book(first > 0 ? part->ledger : self->whole, first, end, self->how.data);
}

static void merge_steps(gpointer data, gpointer map) {
  const Map *self = map;
  const Part *part = data;

  if (part->ledger)
    sts_ledger_take_part(self->whole, part->ledger);
  g_atomic_int_set(self->keeps_cuts, self->whole->cuts != NULL);
  if (self->how.take)
    self->how.take(part->result, self->how.data);
}

static const StsMapMerge over_steps = {sizeof(Part), map_steps, merge_steps};

void sts_ledger_map(StsLedger *self, guint32 n_steps, guint64 n_events, StsBookkeeping how) {
  sts_query_context_map(self->budget.context, n_steps, n_events, how.share, &over_steps,
                        &(Map){self, *self, &(int){self->cuts != NULL}, how});
}

void sts_ledger_map_threads(StsLedger *self, StsBookkeeping how) {
  StsThreadWork work = {self->capture, sts_selection_estimate_events(self->selection), self->time,
                        self->program->has_thread};

  sts_map_threads(work, self->budget.context, how.share, &over_steps,
                  &(Map){self, *self, &(int){self->cuts != NULL}, how});
}
