#include "sts-list-visit.h"

#include "sts-switch-sieve.h"
#include "sts-thread-map.h"

typedef struct {
  const StsSelection *selection, *backdrop;
  const StsCapture *capture;
  StsElementKind kind;
  StsSubject subjects;
  gboolean any_thread; /* the backdrop is only a range, so things of no thread can meet it */
  StsPass pass;        /* has no steps, since the map tells the progress */
  const StsListVisitor *visitor;
  gpointer data;

  /* Each part's own. */
  gpointer part;
  StsSelectionCursor *cursors; /* one a thread, into the backdrop; zeroed until it is used */
  StsSwitchSieve switches;
} Visit;

static inline void add(const Visit *self, StsElementKind kind, guint32 owner, guint32 row) {
  self->visitor->visit(self->part, (StsElement){kind, owner, row});
}

static inline gboolean meets(Visit *self, StsThreadId thread, StsRange range) {
  if (!sts_is_thread(thread))
    return self->any_thread && sts_range_meets(self->backdrop->range, range);
  if (G_UNLIKELY(!self->cursors[thread].intervals.set))
    self->cursors[thread] = sts_selection_cursor(self->backdrop, thread);
  return sts_selection_cursor_meets(&self->cursors[thread], range);
}

static void visit_switches(Visit *self, guint core) {
  StsRunBatch batch;
  guint32 row, end;

  for (sts_switch_sieve_find_rows(&self->switches, core, self->selection->range, &row, &end);
       row < end && sts_pass_reach(&self->pass, 0); row += MIN(end - row, STS_BATCH_ROWS)) {
    sts_switch_sieve_fill(&self->switches, core, row, end, &batch);
    for (guint i = 0; i < batch.n_rows; i++)
      add(self, STS_ELEMENT_SWITCH, core, batch.rows[i]);
  }
}

static void visit_stalls(Visit *self, const StsThread *thread) {
  StsThreadId id = thread->channel.index;
  guint32 row, end;

  for (sts_selection_find_runs(self->backdrop, id, &row, &end); row < end; row++)
    if (sts_selection_admits_stall(self->selection, thread, row) &&
        meets(self, id, sts_thread_stall(thread, row)))
      add(self, STS_ELEMENT_STALL, id, row);
}

/* Whether the filters that are about the items themselves let this one pass. */
static gboolean admits_item(const Visit *self, const StsItems *items, guint32 row) {
  const StsFilter *filter = self->selection->filter;

  if (self->subjects & STS_ABOUT_SPANS && filter->values[STS_FACET_MARKER] &&
      !sts_filter_has_span(filter, self->capture, items->name[row]))
    return FALSE;
  if (self->subjects & STS_ABOUT_TASKS && !sts_filter_admits_task(filter, items, row))
    return FALSE;
  if (self->kind == STS_ELEMENT_DISK_REQUEST && filter->values[STS_FACET_FILE_IO] &&
      items->name[row] == STS_NO_STRING)
    return FALSE;
  return !(self->subjects & STS_ABOUT_TRANSFERS) ||
         sts_selection_admits_transfer(self->selection, items, row);
}

static void visit_items(Visit *self, guint32 owner) {
  const StsItems *items = sts_element_kinds[self->kind].get_items(self->capture, owner);

  for (guint32 row = sts_items_search(items, self->backdrop->range.start);
       row < items->table.n_rows && items->start[row] < self->backdrop->range.end; row++)
    if (admits_item(self, items, row) &&
        meets(self, sts_element_thread(self->capture, (StsElement){self->kind, owner, row}),
              sts_items_range(items, row)))
      add(self, self->kind, owner, row);
}

static void visit_thread(Visit *self, const StsThread *thread) {
  if (self->kind == STS_ELEMENT_STALL)
    visit_stalls(self, thread);
  else if (self->kind != STS_ELEMENT_THREAD)
    visit_items(self, thread->channel.index);
  else if (meets(self, thread->channel.index, thread->lifetime))
    add(self, STS_ELEMENT_THREAD, thread->channel.index, 0);
}

static void visit_samples(Visit *self) {
  const StsSamples *samples = &self->capture->samples;
  StsRange range = self->selection->range;

  for (guint32 row = sts_times_search(samples->time, 0, samples->table.n_rows, range.start);
       row < samples->table.n_rows && samples->time[row] < range.end && sts_pass_tick(&self->pass, row);
       row++)
    if (sts_filter_admits(self->selection->filter, STS_FACET_CORE, samples->core[row]) &&
        sts_selection_admits_stack(self->selection, samples->stack[row]) &&
        meets(self, samples->thread[row], (StsRange){samples->time[row], samples->time[row]}))
      add(self, STS_ELEMENT_SAMPLE, 0, row);
}

static void map_owners(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  Visit self = *(const Visit *)data;

  self.part = part;
  self.cursors = g_new0(StsSelectionCursor, self.capture->threads->len);
  self.switches = (StsSwitchSieve){self.selection, self.backdrop};
  self.visitor->begin(part, self.data);
  for (guint32 owner = first; owner < end && sts_pass_reach(&self.pass, 0); owner++) {
    switch (sts_element_kinds[self.kind].owner) {
    case STS_OWNED_BY_THREAD:
      visit_thread(&self, sts_capture_thread(self.capture, owner));
      break;
    case STS_OWNED_BY_CORE:
      visit_switches(&self, owner);
      break;
    case STS_OWNED_BY_TRACK:
      if (sts_element_kind_of_track(sts_capture_track(self.capture, owner)) == self.kind)
        visit_items(&self, owner);
      break;
    case STS_OWNED_BY_CAPTURE:
      visit_samples(&self);
    }
  }
  if (self.visitor->end)
    self.visitor->end(part);
  g_free(self.cursors);
  sts_switch_sieve_clear(&self.switches);
}

static void merge_owners(gpointer part, gpointer data) {
  const Visit *self = data;

  self->visitor->merge(part, self->data);
}

StsSelection *sts_list_get_backdrop(StsSelection *selection, StsItemType type, StsQueryContext *context) {
  return sts_selection_without(
      selection, sts_facets_about(sts_item_types[type].subjects) | sts_item_types[type].facets, context);
}

void sts_list_visit(const StsSelection *selection, const StsSelection *backdrop, StsItemType type,
                    StsQueryContext *context, double share, const StsListVisitor *visitor, gpointer data) {
  const StsMapMerge over_owners = {visitor->part_size, map_owners, merge_owners};
  const StsCapture *capture = selection->capture;
  const guint32 n_owners[] = {[STS_OWNED_BY_CORE] = capture->cores->len,
                              [STS_OWNED_BY_TRACK] = capture->tracks->len,
                              [STS_OWNED_BY_CAPTURE] = 1};
  guint64 n_events = sts_selection_estimate_events(selection);
  Visit self = {selection,
                backdrop,
                capture,
                sts_item_types[type].element,
                sts_item_types[type].subjects,
                sts_selection_is_only_range(backdrop),
                {context},
                visitor,
                data};
  StsElementOwner owner = sts_element_kinds[self.kind].owner;

  if (owner == STS_OWNED_BY_THREAD)
    sts_map_threads((StsThreadWork){capture, n_events, backdrop->intervals}, context, share, &over_owners,
                    &self);
  else
    sts_query_context_map(context, n_owners[owner], n_events, share, &over_owners, &self);
}
