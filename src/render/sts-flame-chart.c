#include "sts-flame-chart.h"

#include "sts-order.h"

/* Of a run with no sample, or a stall with no stack, until its neighbours are known. */
#define UNSEEN G_MAXUINT32
#define DYNAMIC_LOADER "_dl_"

static const StsColumn schema[] = {
    STS_COLUMN(StsFlameChart, start),  STS_COLUMN(StsFlameChart, end),
    STS_COLUMN(StsFlameChart, node),   STS_COLUMN(StsFlameChart, row),
    STS_COLUMN(StsFlameChart, kind),   STS_COLUMN(StsFlameChart, shared),
    STS_COLUMN(StsFlameChart, length), {0},
};

typedef struct {
  StsFlameChart *chart;
  const StsCapture *capture;
  const StsThread *thread;
  StsIdMap children, nodes_of_stacks;
  GPtrArray *frames; /* scratch: a stack's StsFrames, innermost first */
} Builder;

static guint32 find_child(Builder *self, guint32 parent, const StsFrame *frame) {
  StsStringId function = frame->own_name != STS_NO_STRING ? frame->own_name : frame->function;
  guint32 node = sts_id_map_number(&self->children, sts_id_pair(parent, function)) + 1;
  StsFlameNode child = {parent, function, sts_flame_chart_node(self->chart, parent)->depth + 1,
                        frame->origin == STS_FRAME_PROGRAM && frame->own_name == STS_NO_STRING
                            ? STS_FRAME_LIBRARY
                            : frame->origin};

  if (node == self->chart->nodes->len)
    g_array_append_val(self->chart->nodes, child);
  self->chart->depth = MAX(self->chart->depth, child.depth);
  return node;
}

static const StsFrame *get_frame(const Builder *self, guint index) {
  return g_ptr_array_index(self->frames, index);
}

/* Leaves out the start-up code, the kernel, and all that lies beneath a call into the C library, unless the
 * stack has nothing else. */
static void find_telling_frames(const Builder *self, guint *inner, guint *end) {
  guint n_frames = self->frames->len, user = 0, own, outer = n_frames;

  while (user < n_frames && get_frame(self, user)->origin == STS_FRAME_KERNEL)
    user++;
  for (own = user; own < n_frames && get_frame(self, own)->own_name == STS_NO_STRING;)
    own++;
  while (outer > own && get_frame(self, outer - 1)->own_name == STS_NO_STRING)
    outer--;
  *inner = user == n_frames ? 0 : own < n_frames && own > user ? own - 1 : user;
  *end = own < n_frames ? outer : n_frames;
  /* The dynamic loader's stacks are the deepest of many a thread, and would leave the lane mostly empty. */
  for (guint i = *inner; i < *end; i++)
    if (g_str_has_prefix(sts_capture_string(self->capture, get_frame(self, i)->function), DYNAMIC_LOADER))
      *inner = i;
}

static guint32 find_node(Builder *self, StsStackId stack) {
  const StsStacks *stacks = &self->capture->stacks;
  guint32 node = sts_id_map_get(&self->nodes_of_stacks, stack);
  guint inner, end;

  if (stack == STS_NO_STACK)
    return UNSEEN;
  if (node != STS_NO_ID)
    return node;
  g_ptr_array_set_size(self->frames, 0);
  for (StsStackId at = stack; at != STS_NO_STACK; at = stacks->parent[at])
    g_ptr_array_add(self->frames, (gpointer)sts_stacks_top(stacks, at));
  find_telling_frames(self, &inner, &end);
  self->chart->is_cut |= end - inner > STS_FLAME_CHART_MAX_DEPTH;
  node = 0;
  for (guint depth = 0; depth < MIN(end - inner, STS_FLAME_CHART_MAX_DEPTH); depth++)
    node = find_child(self, node, get_frame(self, end - 1 - depth));
  sts_id_map_set(&self->nodes_of_stacks, stack, node);
  return node;
}

static void add_stretch(Builder *self, StsRange range, StsElementKind kind, guint32 row, StsStackId stack) {
  StsFlameChart *chart = self->chart;

  if (chart->table.n_rows > 0)
    range.start = MAX(range.start, chart->end[chart->table.n_rows - 1]);
  if (sts_range_length(range) == 0)
    return;
  guint32 stretch = sts_table_append(&chart->table);
  chart->start[stretch] = range.start;
  chart->end[stretch] = range.end;
  chart->kind[stretch] = kind;
  chart->row[stretch] = row;
  chart->node[stretch] = find_node(self, stack);
}

static StsTime get_sample_time(const Builder *self, guint32 place) {
  return self->capture->samples.time[self->thread->samples.row[place]];
}

static void add_sample(Builder *self, StsRange range, guint32 place) {
  guint32 row = self->thread->samples.row[place];

  add_stretch(self, range, STS_ELEMENT_SAMPLE, row, self->capture->samples.stack[row]);
}

/* The samples from @place on that lie before @until. Each lasts until the next, if that is no more than two
 * periods on. Returns the place after them. */
static guint32 add_loose_samples(Builder *self, guint32 place, StsTime until, StsTime period) {
  guint32 n_samples = self->thread->samples.table.n_rows;

  for (; place < n_samples && get_sample_time(self, place) < until; place++) {
    StsTime time = get_sample_time(self, place);
    StsTime gap = place + 1 < n_samples ? get_sample_time(self, place + 1) - time : STS_TIME_LIMIT;

    add_sample(self, (StsRange){time, MIN(time + (gap / 2 <= period ? gap : period), until)}, place);
  }
  return place;
}

/* Each moment of a run goes to its nearest sample. */
static guint32 add_run(Builder *self, guint32 row, guint32 place) {
  StsRange run = sts_thread_run(self->thread, row);
  guint32 first = place, end = place;

  while (end < self->thread->samples.table.n_rows && get_sample_time(self, end) < run.end)
    end++;
  for (; place < end; place++) {
    StsTime until =
        place + 1 < end ? (get_sample_time(self, place) + get_sample_time(self, place + 1)) / 2 : run.end;
    add_sample(self, (StsRange){run.start, until}, place);
  }
  if (first == end)
    add_stretch(self, run, STS_ELEMENT_RUN, row, STS_NO_STACK);
  return end;
}

static StsTime estimate_period(const Builder *self) {
  enum { MAX_GAPS = 4096, PERCENTILE = 25 }; /* below the median, since many gaps hold a stall */
  guint32 n_gaps = MIN(MAX(self->thread->samples.table.n_rows, 1) - 1, MAX_GAPS);
  g_autofree StsTime *gaps = g_new(StsTime, n_gaps + 1);

  for (guint32 i = 0; i < n_gaps; i++)
    gaps[i] = get_sample_time(self, i + 1) - get_sample_time(self, i);
  return n_gaps > 0 ? MAX(sts_percentile(gaps, n_gaps, PERCENTILE), 1) : STS_MILLISECOND;
}

static guint32 find_common_node(const StsFlameChart *self, guint32 a, guint32 b) {
  /* A parent's number is lower than its child's. */
  while (a != b) {
    guint32 *later = a > b ? &a : &b;
    *later = sts_flame_chart_node(self, *later)->parent;
  }
  return a;
}

static gboolean follows_on(const StsFlameChart *self, guint32 stretch) {
  return stretch > 0 && stretch < self->table.n_rows && self->start[stretch] == self->end[stretch - 1];
}

/* Where nothing was seen, the thread is taken to stay in the frames that it has both @before and @after; but
 * not in the kernel, nor in the call in which it has waited. */
static guint32 find_lasting_node(const StsFlameChart *self, guint32 before, guint32 after) {
  guint32 node = find_common_node(self, self->node[before], self->node[after]);

  if (node == self->node[before] && self->kind[before] == STS_ELEMENT_STALL)
    node = sts_flame_chart_node(self, node)->parent;
  return sts_flame_chart_node(self, node)->origin == STS_FRAME_KERNEL ? 0 : node;
}

static void join_stretches(StsFlameChart *self) {
  for (guint32 stretch = 0; stretch < self->table.n_rows; stretch++) {
    if (self->node[stretch] == UNSEEN) {
      guint32 after = stretch + 1;

      while (follows_on(self, after) && self->node[after] == UNSEEN)
        after++;
      guint32 node = follows_on(self, stretch) && follows_on(self, after)
                         ? find_lasting_node(self, stretch - 1, after)
                         : 0;
      for (guint32 i = stretch; i < after; i++)
        self->node[i] = node;
    }
    guint32 common =
        follows_on(self, stretch) ? find_common_node(self, self->node[stretch - 1], self->node[stretch]) : 0;
    self->shared[stretch] = sts_flame_chart_node(self, common)->depth;
    self->length[stretch] = self->node[stretch] == 0 ? 0 : (float)(self->end[stretch] - self->start[stretch]);
  }
}

static double get_negated_shared(gconstpointer chart, guint32 stretch) {
  return -((const StsFlameChart *)chart)->shared[stretch];
}

static double get_depth(gconstpointer chart, guint32 stretch) {
  return sts_flame_chart_node(chart, ((const StsFlameChart *)chart)->node[stretch])->depth;
}

static double get_length(gconstpointer chart, guint32 stretch) {
  return ((const StsFlameChart *)chart)->length[stretch];
}

StsFlameChart *sts_flame_chart_new(const StsCapture *capture, StsThreadId id, StsQueryContext *context) {
  StsFlameChart *self = g_new0(StsFlameChart, 1);
  const StsThread *thread = sts_capture_thread(capture, id);
  g_autoptr(GPtrArray) frames = g_ptr_array_new();
  Builder builder = {self, capture, thread, .frames = frames};
  StsPass pass = sts_pass_begin(context, thread->runs.table.n_rows, 0.5);
  StsTime period = estimate_period(&builder);
  guint32 place = 0;

  self->table.schema = schema;
  self->thread = id;
  self->nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(StsFlameNode)), 1);
  for (guint32 row = 0; row < thread->runs.table.n_rows && sts_pass_tick(&pass, row); row++) {
    place = add_run(&builder, row, add_loose_samples(&builder, place, thread->runs.start[row], period));
    add_stretch(&builder, sts_thread_stall(thread, row), STS_ELEMENT_STALL, row,
                STS_SPARSE_GET(&thread->runs, stack, row));
  }
  add_loose_samples(&builder, place, capture->range.end + 1, period);
  sts_id_map_clear(&builder.children);
  sts_id_map_clear(&builder.nodes_of_stacks);
  sts_table_trim(&self->table);
  join_stretches(self);
  sts_peaks_init(&self->least_shared, get_negated_shared, self, self->table.n_rows);
  sts_peaks_init(&self->deepest, get_depth, self, self->table.n_rows);
  sts_peaks_init(&self->longest, get_length, self, self->table.n_rows);
  return self;
}

void sts_flame_chart_free(StsFlameChart *self) {
  sts_peaks_clear(&self->least_shared);
  sts_peaks_clear(&self->deepest);
  sts_peaks_clear(&self->longest);
  sts_table_clear(&self->table);
  g_array_unref(self->nodes);
  g_free(self);
}

const StsFlameNode *sts_flame_chart_frame(const StsFlameChart *self, guint32 stretch, guint row) {
  const StsFlameNode *node = sts_flame_chart_node(self, self->node[stretch]);

  while (node->depth > row + 1)
    node = sts_flame_chart_node(self, node->parent);
  return node;
}

StsElement sts_flame_chart_element(const StsFlameChart *self, guint32 stretch) {
  return (StsElement){self->kind[stretch], self->kind[stretch] == STS_ELEMENT_SAMPLE ? 0 : self->thread,
                      self->row[stretch]};
}

guint sts_flame_chart_count_shared(const StsFlameChart *self, guint32 first, guint32 last) {
  enum { WORTH_PEAKS = 128 };
  guint least = G_MAXUINT8;

  if (first == last)
    return sts_flame_chart_node(self, self->node[first])->depth;
  if (last - first >= WORTH_PEAKS)
    return self->shared[sts_peaks_find(&self->least_shared, first + 1, last + 1)];
  for (guint32 stretch = first + 1; stretch <= last && least > 0; stretch++)
    least = MIN(least, self->shared[stretch]);
  return least;
}

static gboolean has_at_least(const StsPeaks *peaks, guint32 first, guint32 end, double least) {
  return first < end && peaks->value(peaks->table, sts_peaks_find(peaks, first, end)) >= least;
}

/* The nearest row from @from on, in @direction, whose value is at least @least; else STS_NO_ROW. */
static guint32 search_peaks(const StsPeaks *peaks, gint64 from, int direction, double least) {
  guint32 low = direction > 0 ? MAX(from, 0) : 0;
  guint32 high = direction > 0 ? peaks->n_rows : MIN(from + 1, peaks->n_rows);

  if (!has_at_least(peaks, low, high, least))
    return STS_NO_ROW;
  while (high - low > 1) {
    guint32 middle = low + (high - low) / 2;

    if (direction > 0 ? has_at_least(peaks, low, middle, least) : !has_at_least(peaks, middle, high, least))
      high = middle;
    else
      low = middle;
  }
  return low;
}

void sts_flame_chart_find_frame(const StsFlameChart *self, guint32 stretch, guint row, guint32 *first,
                                guint32 *last) {
  guint32 next = search_peaks(&self->least_shared, (gint64)stretch + 1, 1, -(double)row);

  *first = search_peaks(&self->least_shared, stretch, -1, -(double)row);
  *last = MIN(next, self->table.n_rows) - 1;
}

guint32 sts_flame_chart_find_reaching(const StsFlameChart *self, gint64 from, guint row, int direction) {
  return search_peaks(&self->deepest, from, direction, row + 1);
}
