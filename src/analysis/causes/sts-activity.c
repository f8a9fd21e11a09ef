#include "sts-activity.h"

#include "sts-spans.h"
#include "sts-stems.h"

/* A thread's innermost span: each name holds from its time until the next. */
typedef struct {
  StsTable table;
  StsTime *time;
  StsStringId *name;
} Outline;

static const StsColumn schema[] = {STS_COLUMN(Outline, time), STS_COLUMN(Outline, name), {0}};

struct _StsActivity {
  const StsCapture *capture;
  StsRange range;
  Outline **outlines; /* atomic; one a thread, NULL until it is needed */
};

StsActivity *sts_activity_new(const StsCapture *capture, StsRange range) {
  return g_memdup2(&(StsActivity){capture, range, g_new0(Outline *, capture->threads->len)},
                   sizeof(StsActivity));
}

static void outline_free(Outline *outline) {
  sts_table_clear(&outline->table);
  g_free(outline);
}

void sts_activity_free(StsActivity *self) {
  for (StsThreadId id = 0; id < self->capture->threads->len; id++)
    g_clear_pointer(&self->outlines[id], outline_free);
  g_free(self->outlines);
  g_free(self);
}

static void add_change(Outline *outline, StsTime time, StsStringId name) {
  guint32 row = sts_table_append(&outline->table);

  outline->time[row] = time;
  outline->name[row] = name;
}

/* Where spans overlap without nesting, the one that began last counts as the inner. */
static void make_outline(const StsActivity *self, const StsThread *thread, Outline *outline) {
  g_autoptr(GArray) all = sts_spans_collect(self->capture, thread, self->range);
  StsNamedRange *spans = (StsNamedRange *)all->data;
  guint n_open = 0; /* the open spans are moved to the array's front */

  outline->table.schema = schema;
  add_change(outline, STS_NO_TIME, STS_NO_STRING);
  for (guint i = 0; i <= all->len; i++) {
    StsTime start = i < all->len ? spans[i].range.start : STS_TIME_LIMIT;

    while (n_open > 0 && spans[n_open - 1].range.end <= start) {
      StsTime end = spans[n_open - 1].range.end;
      while (n_open > 0 && spans[n_open - 1].range.end <= end)
        n_open--;
      add_change(outline, end, n_open > 0 ? spans[n_open - 1].name : STS_NO_STRING);
    }
    /* The recorder's mark is nothing that the thread does. */
    if (i < all->len && !g_str_equal(sts_capture_string(self->capture, spans[i].name), STS_CAUGHT_NAME)) {
      add_change(outline, start, spans[i].name);
      spans[n_open++] = spans[i];
    }
  }
}

static const Outline *get_outline(StsActivity *self, const StsThread *thread) {
  Outline **place = &self->outlines[thread->channel.index], *outline = g_atomic_pointer_get(place);

  if (outline)
    return outline;
  make_outline(self, thread, outline = g_new0(Outline, 1));
  if (!g_atomic_pointer_compare_and_exchange(place, NULL, outline))
    outline_free(outline);
  return g_atomic_pointer_get(place);
}

StsStringId sts_activity_find_span(StsActivity *self, StsThreadId id, StsTime time, StsTime *until) {
  const StsThread *thread = sts_capture_thread(self->capture, id);

  if (thread->marker_tracks.table.n_rows == 0)
    return STS_NO_STRING;
  const Outline *outline = get_outline(self, thread);
  guint32 next = sts_times_search(outline->time, 0, outline->table.n_rows, time + 1);
  if (next < outline->table.n_rows)
    *until = MIN(*until, outline->time[next]);
  return sts_capture_get_stem(self->capture, outline->name[next - 1]);
}

/* Each sample stands for the part of its run that is nearer to it than to another. */
static StsStackId find_sampled_stack(const StsCapture *capture, StsElement run, StsTime time,
                                     StsTime *until) {
  const StsThread *thread = sts_capture_thread(capture, run.owner);
  const guint32 *rows = thread->samples.row;
  StsRange range = sts_thread_run(thread, run.row);
  StsTime head_end = capture->range.start + thread->beyond.head_length;
  StsTime tail_start =
      thread->beyond.tail_length > 0 ? capture->range.end - thread->beyond.tail_length : STS_TIME_LIMIT;

  if (time < head_end) {
    *until = MIN(*until, head_end);
    return thread->beyond.head_stack;
  }
  if (time >= tail_start)
    return thread->beyond.tail_stack;
  *until = MIN(*until, tail_start);

  guint32 place = sts_capture_search_samples(capture, thread, time);
  place -= place > 0 && capture->samples.time[rows[place - 1]] >= range.start;
  for (; place < thread->samples.table.n_rows && capture->samples.time[rows[place]] < range.end; place++) {
    StsTime at = capture->samples.time[rows[place]];
    StsTime next =
        place + 1 < thread->samples.table.n_rows ? capture->samples.time[rows[place + 1]] : range.end;
    StsTime end = next < range.end ? at + (next - at) / 2 : range.end;

    if (time < end) {
      *until = MIN(*until, end);
      return capture->samples.stack[rows[place]];
    }
  }
  return STS_NO_STACK;
}

/* STS_NO_STRING if not even a module is known. */
static StsStringId name_sample(const StsCapture *capture, StsStackId stack) {
  const StsStacks *stacks = &capture->stacks;
  StsStringId name = sts_stacks_find_own_function(stacks, stack);

  if (name != STS_NO_STRING)
    return name;
  name = sts_stacks_top(stacks, sts_stacks_skip_system(stacks, stack))->function;
  return g_str_equal(sts_capture_string(capture, name), STS_UNKNOWN_FUNCTION) ? STS_NO_STRING : name;
}

void sts_activity_split(StsActivity *self, const StsChainEnd *end, StsChainFunc func, gpointer data) {
  if (end->kind != STS_CAUSE_EXECUTION) {
    func(end, data);
    return;
  }
  for (StsChainEnd part = *end; part.range.start < end->range.end; part.range.start = part.range.end) {
    StsLink *link = &part.link;

    part.range.end = end->range.end;
    link->stack = find_sampled_stack(self->capture, link->element, part.range.start, &part.range.end);
    link->function = link->stack != STS_NO_STACK ? name_sample(self->capture, link->stack)
                                                 : sts_activity_find_span(self, link->element.owner,
                                                                          part.range.start, &part.range.end);
    if (link->function == STS_NO_STRING)
      link->function = end->link.function;
    func(&part, data);
  }
}
