#include "sts-bundles.h"

#include <glib/gi18n.h>

#include "sts-task-state.h"

enum { FTRACE_CLOCK_BOOT = 0, FTRACE_CLOCK_MONOTONIC_RAW = 4 };

/* perf and ftrace each read the clock when a tracepoint fires, one just after the other. */
#define MAX_SAMPLE_DISTANCE (100 * STS_MICROSECOND)

typedef struct {
  StsText bytes;
  guint64 first_reading;
  StsTime first_time;
  guint32 ftrace_clock, generation;
  guint16 core;
  gboolean follows_loss;
} Bundle;

/* The events of a bundle, or all samples, that are still to come. */
typedef struct {
  GArray *events;
  guint next;
  guint rank; /* breaks ties in time */
} Run;

typedef struct {
  StsTime time;
  gint32 tid;
  StsStackId stack;
  StsEventType type;
} Moment;

typedef struct {
  guint n_gaps_seen;
  gboolean knows_thread;
  gint32 tid;
  StsStringId name;
  gint16 priority;
  Moment last_event, early_sample;
} Core;

struct _StsBundles {
  StsImporter *importer;
  StsDamage *damage;
  StsClocks *clocks;
  StsBundleEvents *decoder;

  GArray *bundles, *samples, *cores;
  GPtrArray *copies;
  guint n_gaps;
  guint32 generation;
  StsIdMap symbols; /* a generation and a number → the name of a kernel function */
  gboolean has_offset;
  guint64 offset; /* from a clock that only ftrace has to the boot clock */

  GArray *heap; /* of Runs, the earliest first */
  guint64 n_untimed, n_event_samples, n_given_samples;
};

StsBundles *sts_bundles_new(StsImporter *importer, StsClocks *clocks, StsBundleEvents *decoder) {
  StsBundles *self = g_new0(StsBundles, 1);

  self->importer = importer;
  self->damage = sts_importer_get_damage(importer);
  self->clocks = clocks;
  self->decoder = decoder;
  self->bundles = g_array_new(FALSE, FALSE, sizeof(Bundle));
  self->samples = g_array_new(FALSE, FALSE, sizeof(StsEvent));
  self->cores = sts_states_new(sizeof(Core));
  self->copies = g_ptr_array_new_with_free_func(g_free);
  self->heap = g_array_new(FALSE, FALSE, sizeof(Run));
  return self;
}

void sts_bundles_free(StsBundles *self) {
  for (guint i = 0; i < self->heap->len; i++)
    g_array_unref(g_array_index(self->heap, Run, i).events);
  g_array_unref(self->heap);
  g_array_unref(self->bundles);
  g_array_unref(self->samples);
  g_array_unref(self->cores);
  g_ptr_array_unref(self->copies);
  sts_id_map_clear(&self->symbols);
  g_free(self);
}

static Core *get_core(StsBundles *self, guint16 core) {
  return sts_states_get(self->cores, sizeof(Core), core);
}

void sts_bundles_set_symbols(StsBundles *self, guint32 generation, StsText interned_data) {
  enum { KERNEL_SYMBOLS = 26, NUMBER = 1, NAME = 2 };
  StsStrings *strings = sts_importer_get_capture(self->importer)->strings;
  StsMessage symbol;
  StsText bytes;

  self->generation = generation;
  while (sts_wire_scan_repeated(&interned_data, KERNEL_SYMBOLS, &bytes))
    if (sts_message_decode(&symbol, bytes))
      sts_id_map_set(&self->symbols, sts_id_pair(generation, sts_message_number(&symbol, NUMBER)),
                     sts_message_string(&symbol, NAME, strings));
}

void sts_bundles_add(StsBundles *self, StsText bytes, gboolean is_lasting) {
  StsMessage message;

  if (!sts_message_decode(&message, bytes) ||
      sts_message_number(&message, STS_BUNDLE_CORE) >= STS_MAX_CORES) {
    self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
    sts_bundles_add_gap(self);
    return;
  }
  Bundle bundle = {bytes,
                   sts_bundle_first_reading(&message),
                   0,
                   sts_message_number(&message, STS_BUNDLE_CLOCK),
                   self->generation,
                   sts_message_number(&message, STS_BUNDLE_CORE)};
  Core *core = get_core(self, bundle.core);

  sts_bundle_events_learn(self->decoder, &message);
  if (!self->has_offset && sts_message_has(&message, STS_BUNDLE_BOOT_READING)) {
    self->has_offset = TRUE;
    self->offset = sts_message_number(&message, STS_BUNDLE_BOOT_READING) -
                   sts_message_number(&message, STS_BUNDLE_CLOCK_READING);
  }
  if (sts_message_number(&message, STS_BUNDLE_FOLLOWS_LOSS)) {
    self->damage->counts[STS_DAMAGE_UNCOUNTED_LOSSES]++;
    core->n_gaps_seen = G_MAXUINT;
  }
  /* Each stands for a page of the kernel's that the recorder could not read to its end. */
  for (StsText rest = bytes, error; sts_message_has(&message, STS_BUNDLE_ERRORS) &&
                                    sts_wire_scan_repeated(&rest, STS_BUNDLE_ERRORS, &error);)
    self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
  if (bundle.first_reading == G_MAXUINT64)
    return;
  bundle.follows_loss = core->n_gaps_seen != self->n_gaps;
  core->n_gaps_seen = self->n_gaps;
  if (!is_lasting) {
    char *copy = g_memdup2(bytes.at, sts_text_length(bytes));
    g_ptr_array_add(self->copies, copy);
    bundle.bytes = (StsText){copy, copy + sts_text_length(bytes)};
  }
  g_array_append_val(self->bundles, bundle);
}

void sts_bundles_add_gap(StsBundles *self) {
  self->n_gaps++;
}

void sts_bundles_add_sample(StsBundles *self, const StsEvent *sample) {
  g_array_append_val(self->samples, *sample);
}

guint64 sts_bundles_count_untimed(const StsBundles *self) {
  return self->n_untimed;
}

static gboolean convert(StsBundles *self, const Bundle *bundle, guint64 reading, StsTime *time) {
  if (bundle->ftrace_clock == FTRACE_CLOCK_MONOTONIC_RAW)
    return sts_clocks_convert(self->clocks, 0, STS_CLOCK_MONOTONIC_RAW, reading, time);
  if (bundle->ftrace_clock != FTRACE_CLOCK_BOOT)
    reading += self->offset;
  return sts_clocks_convert(self->clocks, 0, STS_CLOCK_BOOTTIME, reading, time);
}

static int compare_bundles(gconstpointer left, gconstpointer right) {
  StsTime a = ((const Bundle *)left)->first_time, b = ((const Bundle *)right)->first_time;

  return (a > b) - (a < b);
}

static int compare_events(gconstpointer left, gconstpointer right) {
  StsTime a = ((const StsEvent *)left)->time, b = ((const StsEvent *)right)->time;

  return (a > b) - (a < b);
}

static inline StsEvent *next_event(const Run *run) {
  return &g_array_index(run->events, StsEvent, run->next);
}

static inline gboolean precedes(const Run *a, const Run *b) {
  return next_event(a)->time != next_event(b)->time ? next_event(a)->time < next_event(b)->time
                                                    : a->rank < b->rank;
}

/* Takes @events. */
static void add_run(StsBundles *self, GArray *events, guint rank) {
  Run run = {events, 0, rank};
  guint at = self->heap->len;

  if (events->len == 0) {
    g_array_unref(events);
    return;
  }
  Run *runs = (Run *)g_array_set_size(self->heap, at + 1)->data;
  for (; at > 0 && precedes(&run, &runs[(at - 1) / 2]); at = (at - 1) / 2)
    runs[at] = runs[(at - 1) / 2];
  runs[at] = run;
}

void sts_bundles_add_events(StsBundles *self, GArray *events) {
  add_run(self, events, 0);
}

static void advance_first_run(StsBundles *self) {
  Run *runs = (Run *)self->heap->data, run = runs[0];
  guint at = 0;

  if (++run.next == run.events->len) {
    g_array_unref(run.events);
    run = runs[self->heap->len - 1];
    g_array_set_size(self->heap, self->heap->len - 1);
  }
  for (guint child = 1; child < self->heap->len; at = child, child = 2 * at + 1) {
    child += child + 1 < self->heap->len && precedes(&runs[child + 1], &runs[child]);
    if (!precedes(&runs[child], &run))
      break;
    runs[at] = runs[child];
  }
  if (at < self->heap->len)
    runs[at] = run;
}

/* Old traces have the caller's address, which nothing names. */
static void name_caller(const StsBundles *self, const Bundle *bundle, StsBlockedEvent *blocked) {
  StsStringId name = sts_id_map_get(&self->symbols, sts_id_pair(bundle->generation, blocked->caller));

  if (name != STS_NO_ID && blocked->caller <= G_MAXUINT32)
    blocked->function = name;
}

static void open_bundle(StsBundles *self, const Bundle *bundle, guint rank) {
  GArray *events = g_array_new(FALSE, FALSE, sizeof(StsEvent));
  StsMessage message;
  guint n_timed = 0;

  sts_message_decode(&message, bundle->bytes);
  sts_bundle_events_decode(self->decoder, &message, events);
  for (guint i = 0; i < events->len; i++) {
    StsEvent *event = &g_array_index(events, StsEvent, i);
    if (event->type == STS_EVENT_BLOCKED_REASON)
      name_caller(self, bundle, &event->blocked);
    if (convert(self, bundle, event->time, &event->time))
      g_array_index(events, StsEvent, n_timed++) = *event;
  }
  self->n_untimed += events->len - n_timed;
  g_array_sort(g_array_set_size(events, n_timed), compare_events);
  if (bundle->follows_loss && n_timed > 0) {
    StsEvent loss = STS_EVENT_INIT;
    loss.time = g_array_index(events, StsEvent, 0).time;
    loss.core = bundle->core;
    loss.type = STS_EVENT_LOST;
    g_array_prepend_val(events, loss);
  }
  add_run(self, events, rank);
}

static gboolean is_same_moment(const Moment *earlier, const StsEvent *event) {
  return earlier->type == event->type && earlier->tid == event->tid &&
         event->time - earlier->time <= MAX_SAMPLE_DISTANCE;
}

/* A compact switch names only the thread that comes in. */
static void fill_in_thread(StsBundles *self, Core *core, StsEvent *event) {
  StsSwitchEvent *change = &event->context_switch;

  if (event->type == STS_EVENT_LOST)
    core->knows_thread = FALSE;
  if (event->tid == STS_NO_TID && core->knows_thread)
    event->tid = core->tid;
  if (event->type != STS_EVENT_SWITCH)
    return;
  if (change->from_tid == STS_NO_TID && core->knows_thread) {
    change->from_tid = core->tid;
    change->from_priority = core->priority;
    if (sts_task_state_needs_name(change->state))
      change->state = sts_task_state_add_name(
          change->state,
          sts_text_of(sts_capture_string(sts_importer_get_capture(self->importer), core->name)));
  }
  core->knows_thread = TRUE;
  core->tid = change->to_tid;
  core->name = change->to_name;
  core->priority = change->to_priority;
}

static void push_event(StsBundles *self, StsEvent *event) {
  if (G_UNLIKELY(event->core == STS_NO_CORE)) {
    sts_importer_push(self->importer, event);
    return;
  }
  Core *core = get_core(self, event->core);

  fill_in_thread(self, core, event);
  if (G_UNLIKELY(core->early_sample.stack != STS_NO_STACK) && is_same_moment(&core->early_sample, event)) {
    event->stack = core->early_sample.stack;
    core->early_sample.stack = STS_NO_STACK;
    self->n_given_samples++;
  }
  core->last_event = (Moment){event->time, event->tid, event->stack, event->type};
  sts_importer_push(self->importer, event);
}

static void push_sample(StsBundles *self, StsEvent *sample) {
  if (sample->type == STS_EVENT_SAMPLE || sample->type == STS_EVENT_UNREAD) {
    sts_importer_push(self->importer, sample);
    return;
  }
  self->n_event_samples++;
  if (sample->core == STS_NO_CORE)
    return;
  Core *core = get_core(self, sample->core);

  if (core->last_event.stack == STS_NO_STACK && is_same_moment(&core->last_event, sample)) {
    sts_importer_attach_stack(self->importer, sample->core, sample->tid, sample->stack);
    core->last_event.stack = sample->stack;
    self->n_given_samples++;
  } else {
    core->early_sample = (Moment){sample->time, sample->tid, sample->stack, sample->type};
  }
}

/* Pushes what is not after @time. */
static void push_until(StsBundles *self, StsTime time) {
  while (self->heap->len > 0 && next_event((Run *)self->heap->data)->time <= time) {
    const Run *run = (Run *)self->heap->data;
    if (run->events == self->samples)
      push_sample(self, next_event(run));
    else
      push_event(self, next_event(run));
    advance_first_run(self);
  }
}

gboolean sts_bundles_merge(StsBundles *self, StsSource *source, double progress_from, GError **error) {
  guint n_bundles = self->bundles->len;

  for (guint i = 0; i < n_bundles; i++) {
    Bundle *bundle = &g_array_index(self->bundles, Bundle, i);
    if (!convert(self, bundle, bundle->first_reading, &bundle->first_time))
      bundle->first_time = 0;
  }
  g_array_sort(self->bundles, compare_bundles);
  g_array_sort(self->samples, compare_events);
  add_run(self, g_array_ref(self->samples), n_bundles);
  for (guint i = 0; i < n_bundles; i++) {
    const Bundle *bundle = &g_array_index(self->bundles, Bundle, i);
    push_until(self, bundle->first_time);
    open_bundle(self, bundle, i);
    if (!sts_source_report_progress(source, progress_from + (1 - progress_from) * i / n_bundles, error))
      return FALSE;
  }
  push_until(self, STS_TIME_LIMIT);

  gulong n_loose = self->n_event_samples - self->n_given_samples;
  if (n_loose > 0)
    sts_importer_warn(
        self->importer,
        ngettext(
            "%lu stack was sampled at a switch or wake-up that ftrace did not record, and is not shown.",
            "%lu stacks were sampled at switches or wake-ups that ftrace did not record, and are not shown.",
            n_loose),
        n_loose);
  return TRUE;
}
