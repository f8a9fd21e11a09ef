#include "sts-switch-pages.h"

#include "sts-order.h"
#include "sts-switch-sieve.h"
#include "sts-time-cuts.h"
#include "sts-workers.h"

enum { SWITCHES_PER_HINT = 1024, BLOCK_BYTES_PER_ROW = 64 };

typedef struct {
  StsRange range;
  guint32 first, n_switches;
  StsElement *switches; /* atomic; NULL until they are needed */
} Page;

struct _StsSwitchPages {
  StsSelection *selection, *backdrop;
  GArray *pages;  /* none is empty */
  guint32 *hints; /* the page of each SWITCHES_PER_HINT-th switch, and then the last page */
  guint64 n_switches;
};

/* Returns how many switches @range has, and appends them core by core to @switches, unless that is NULL. */
static guint32 sift(StsSwitchSieve *sieve, StsRange range, GArray *switches) {
  guint32 n_switches = 0, row, end;
  StsRunBatch batch;

  for (guint core = 0; core < sieve->selection->capture->cores->len; core++) {
    for (sts_switch_sieve_find_rows(sieve, core, range, &row, &end); row < end;
         row += MIN(end - row, STS_BATCH_ROWS)) {
      sts_switch_sieve_fill(sieve, core, row, end, &batch);
      for (guint i = 0; switches && i < batch.n_rows; i++)
        g_array_append_vals(switches, &(StsElement){STS_ELEMENT_SWITCH, core, batch.rows[i]}, 1);
      n_switches += batch.n_rows;
    }
  }
  return n_switches;
}

typedef struct {
  StsSwitchPages *all;
  const StsTime *edges;
  StsQueryContext *context;
} Count;

static void map_pages(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Count *count = data;
  g_auto(StsSwitchSieve) sieve = {count->all->selection, count->all->backdrop};
  GArray *pages = *(GArray **)part = g_array_new(FALSE, FALSE, sizeof(Page));

  for (guint32 i = first; i < end && sts_query_context_check(count->context, NULL); i++) {
    Page page = {{count->edges[i], count->edges[i + 1]}};

    page.n_switches = sift(&sieve, page.range, NULL);
    g_array_append_vals(pages, &page, page.n_switches > 0);
  }
}

static void merge_pages(gpointer part, gpointer data) {
  StsSwitchPages *self = ((Count *)data)->all;
  g_autoptr(GArray) pages = *(GArray **)part;

  for (guint i = 0; i < pages->len; i++) {
    g_array_index(pages, Page, i).first = self->n_switches;
    self->n_switches += g_array_index(pages, Page, i).n_switches;
  }
  g_array_append_vals(self->pages, pages->data, pages->len);
}

static Page *get_page(const StsSwitchPages *self, guint32 number) {
  return &g_array_index(self->pages, Page, number);
}

/* The last of the pages from @low to @high that starts at or before @index. */
static guint32 find_page(const StsSwitchPages *self, guint32 low, guint32 high, guint64 index) {
  while (low < high) {
    guint32 middle = high - (high - low) / 2;
    if (get_page(self, middle)->first <= index)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}

StsSwitchPages *sts_switch_pages_new(StsSelection *selection, StsSelection *backdrop,
                                     StsQueryContext *context) {
  static const StsMapMerge over_pages = {sizeof(GArray *), map_pages, merge_pages};
  g_autoptr(GArray) edges = sts_cut_time(selection->capture, selection->range,
                                         sts_workers_get_block_size() / BLOCK_BYTES_PER_ROW + 1);
  StsSwitchPages *self = g_new(StsSwitchPages, 1);

  *self = (StsSwitchPages){sts_selection_ref(selection), sts_selection_ref(backdrop),
                           g_array_new(FALSE, FALSE, sizeof(Page))};
  sts_query_context_map(context, edges->len - 1, sts_selection_estimate_events(selection), 0.5, &over_pages,
                        &(Count){self, (const StsTime *)edges->data, context});
  /* Sorting or saving the list asks for every page. */
  sts_pass_make_room(&(StsPass){context}, self->n_switches, sizeof(StsElement));

  gsize n_hints = self->n_switches / SWITCHES_PER_HINT + 2;
  self->hints = g_new(guint32, n_hints);
  for (gsize i = 0; i < n_hints; i++)
    self->hints[i] = find_page(self, 0, MAX(self->pages->len, 1) - 1, i * SWITCHES_PER_HINT);
  return self;
}

void sts_switch_pages_free(StsSwitchPages *self) {
  for (guint32 i = 0; i < self->pages->len; i++)
    g_free(get_page(self, i)->switches);
  g_array_unref(self->pages);
  g_free(self->hints);
  sts_selection_unref(self->selection);
  sts_selection_unref(self->backdrop);
  g_free(self);
}

guint32 sts_switch_pages_count(const StsSwitchPages *self) {
  return self->n_switches;
}

static StsElement *list_page(const StsSwitchPages *self, const Page *page) {
  g_auto(StsSwitchSieve) sieve = {self->selection, self->backdrop};
  g_autoptr(GArray) found = g_array_sized_new(FALSE, TRUE, sizeof(StsElement), page->n_switches);
  g_autofree StsTime *times = g_new(StsTime, page->n_switches);
  StsElement *switches = g_new(StsElement, page->n_switches);

  sift(&sieve, page->range, found);
  /* It has just that many, unless its file was changed. */
  const StsElement *by_core = (StsElement *)g_array_set_size(found, page->n_switches)->data;
  for (guint32 i = 0; i < page->n_switches; i++)
    times[i] = sts_capture_core(self->selection->capture, by_core[i].owner)->slices.time[by_core[i].row];
  g_autofree guint32 *order = sts_order_by_keys(times, page->n_switches, FALSE, NULL);
  for (guint32 i = 0; i < page->n_switches; i++)
    switches[i] = by_core[order[i]];
  return switches;
}

StsElement sts_switch_pages_get(StsSwitchPages *self, guint32 index) {
  const guint32 *hint = &self->hints[index / SWITCHES_PER_HINT];
  Page *page = get_page(self, find_page(self, hint[0], hint[1], index));

  if (G_UNLIKELY(!g_atomic_pointer_get(&page->switches))) {
    StsElement *switches = list_page(self, page);
    if (!g_atomic_pointer_compare_and_exchange(&page->switches, NULL, switches))
      g_free(switches);
  }
  const StsElement *switches = g_atomic_pointer_get(&page->switches);
  return switches[index - page->first];
}
