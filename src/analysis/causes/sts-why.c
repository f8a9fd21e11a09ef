#include "sts-why.h"

#include <glib/gi18n.h>

#include "sts-activity.h"
#include "sts-core-holders.h"
#include "sts-devices.h"
#include "sts-labels.h"
#include "sts-order.h"
#include "sts-thread-map.h"

struct _StsWhy {
  StsCapture *capture;
  StsStepBudget budget;
  StsChain *chain;
  StsActivity *activity;
  gboolean is_part; /* of another, whose activity it uses */
  StsCoreHolders *holders;
  StsChainTally *chains;
  StsIdMap places, cause_numbers;
  GArray *causes;
  guint n_search_steps;
  StsTime total;

  StsWhyFunc func;
  gpointer data;
  StsPass pass; /* over the nanoseconds to explain; none for a caller that adds ranges itself */
  guint n_given;
};

static StsWhy *create(StsCapture *capture, StsStepBudget budget, StsActivity *activity, gboolean is_part) {
  StsWhy *self = g_new(StsWhy, 1);

  *self = (StsWhy){capture,
                   budget,
                   sts_chain_new(capture, &self->budget),
                   activity,
                   is_part,
                   sts_core_holders_new(capture),
                   sts_chain_tally_new(capture),
                   .causes = g_array_new(FALSE, FALSE, sizeof(StsCause)),
                   .n_search_steps = sts_element_count_search_steps(capture)};
  return self;
}

StsWhy *sts_why_new(StsCapture *capture, StsRange bounds, StsQueryContext *context) {
  return create(capture, sts_step_budget_begin(context, capture->counts.events),
                sts_activity_new(capture, bounds), FALSE);
}

void sts_why_free(StsWhy *self) {
  sts_chain_free(self->chain);
  if (!self->is_part)
    sts_activity_free(self->activity);
  sts_id_map_clear(&self->places);
  sts_id_map_clear(&self->cause_numbers);
  g_array_unref(self->causes);
  sts_core_holders_free(self->holders);
  g_clear_pointer(&self->chains, sts_chain_tally_free);
  g_free(self);
}

/* Adds the times of @more to the cause of its kind, thread, function and path. */
static inline StsCause *add_to_cause(StsWhy *self, const StsCause *more) {
  guint32 place = more->function == STS_NO_STRING && more->path == STS_NO_STRING
                      ? 0
                      : sts_id_map_number(&self->places, sts_id_pair(more->function, more->path)) + 1;
  guint32 number = sts_id_map_number(&self->cause_numbers,
                                     sts_id_pair(place * STS_N_CAUSE_KINDS + more->kind, more->thread));

  if (number == self->causes->len)
    g_array_append_vals(self->causes,
                        &(StsCause){more->kind, more->thread, more->function, more->path, .number = number,
                                    .device = "", .holder = STS_NO_THREAD},
                        1);
  StsCause *cause = &g_array_index(self->causes, StsCause, number);
  cause->time = sts_add_saturating(cause->time, more->time);
  cause->inferred = sts_add_saturating(cause->inferred, more->inferred);
  self->total = sts_add_saturating(self->total, more->time);
  if (sts_range_length(more->longest_range) > sts_range_length(cause->longest_range)) {
    cause->longest = more->longest;
    cause->longest_range = more->longest_range;
  }
  return cause;
}

/* Returns the cause's number. */
static guint32 give(StsWhy *self, const StsChainEnd *end, StsStringId function, StsStringId path) {
  StsTime time = sts_range_length(end->range);
  const StsCause *cause =
      add_to_cause(self, &(StsCause){end->kind, end->link.element.owner, function, path, time,
                                     end->is_inferred ? time : 0, .longest = end->link.element, end->range});
  guint32 number = cause->number;

  if (++self->n_given % 4096 == 0)
    sts_pass_reach(&self->pass, self->total);
  if (self->func)
    self->func(number, cause, end, self->data);
  else
    sts_chain_tally_add(self->chains, number, self->chain, end);
  return number;
}

static void give_preemption(StsWhy *self, const StsChainEnd *end) {
  guint32 cause = give(self, end, STS_NO_STRING, STS_NO_STRING);

  /* Only a finished table tells holders. */
  if (!self->func)
    sts_core_holders_add(self->holders, cause, end->link.element, end->range);
}

/* A wait whose file is not known is named after its drive. */
static StsStringId find_awaited_path(const StsWhy *self, const StsLink *link) {
  const StsCapture *capture = self->capture;
  const StsResource *resource = sts_capture_resource(capture, link->wait.resource);
  StsElement operation = sts_element_file_operation(capture, link->element);

  if (operation.kind != STS_ELEMENT_NONE)
    return sts_element_items(capture, operation)->name[operation.row];
  return resource->device != STS_NO_STRING || sts_capture_string(capture, resource->name)[0] == '/'
             ? resource->name
             : STS_NO_STRING;
}

static void on_part(const StsChainEnd *end, gpointer data) {
  StsWhy *self = data;

  if (end->kind == STS_CAUSE_PREEMPTION)
    give_preemption(self, end);
  else if (end->kind == STS_CAUSE_DISK)
    give(self, end, end->link.function, find_awaited_path(self, &end->link));
  else
    give(self, end, end->link.function,
         end->kind == STS_CAUSE_QUOTA ? sts_capture_resource(self->capture, end->link.wait.resource)->name
                                      : STS_NO_STRING);
}

static void on_end(const StsChainEnd *end, gpointer self) {
  sts_activity_split(((StsWhy *)self)->activity, end, on_part, self);
}

void sts_why_add(StsWhy *self, StsThreadId thread, StsRange range, StsWhyFunc func, gpointer data) {
  self->func = func;
  self->data = data;
  sts_chain_walk(self->chain, thread,
                 sts_range_intersect(range, sts_capture_thread(self->capture, thread)->lifetime), on_end,
                 self);
}

StsChain *sts_why_get_walk(const StsWhy *self) {
  return self->chain;
}

static const StsResultColumn columns[] = {
    {NULL, N_("Cause"), STS_VALUE_TEXT},
    {"kind", NULL, STS_VALUE_TERM},
    {"tid", NULL, STS_VALUE_ID},
    {"thread", NULL, STS_VALUE_TEXT},
    {"function", NULL, STS_VALUE_TEXT},
    {"path", NULL, STS_VALUE_TEXT},
    {"time_ns", N_("Time"), STS_VALUE_DURATION},
    {"percent", N_("Share"), STS_VALUE_PERCENT},
    {"device", NULL, STS_VALUE_TEXT},
    {"held_by.", NULL, STS_VALUE_THREAD},
    {"held_by.tid", NULL, STS_VALUE_ID},
    {"held_by.name", NULL, STS_VALUE_TEXT},
    {"held_by.time_ns", NULL, STS_VALUE_DURATION},
    {"longest.start_ns", N_("Longest At"), STS_VALUE_TIME},
    {"longest.duration_ns", N_("Longest"), STS_VALUE_DURATION},
    {"inferred_ns", NULL, STS_VALUE_DURATION},
    {"chain", NULL, STS_VALUE_CHAIN},
};

typedef struct {
  const StsCapture *capture; /* the table holds it */
  GArray *causes;
  GPtrArray *labels;
  StsTime total;
  StsChainTally *chains;
} Source;

static void source_free(gpointer data) {
  Source *source = data;

  for (guint i = 0; i < source->causes->len; i++)
    g_free(g_array_index(source->causes, StsCause, i).chain);
  sts_chain_tally_free(source->chains);
  g_array_unref(source->causes);
  g_ptr_array_unref(source->labels);
  g_free(source);
}

static StsValue get_name(const StsCapture *capture, StsThreadId thread) {
  return sts_value_text(sts_is_thread(thread) ? sts_capture_thread(capture, thread)->channel.name : "");
}

static StsValue get_cell(gconstpointer data, guint32 row, guint column) {
  const Source *source = data;
  const StsCapture *capture = source->capture;
  const StsCause *cause = &g_array_index(source->causes, StsCause, row);
  gboolean is_held = cause->holder != STS_NO_THREAD;
  const StsValue cells[G_N_ELEMENTS(columns)] = {
      sts_value_text(g_ptr_array_index(source->labels, row)),
      sts_value_term(&sts_cause_kinds[cause->kind]),
      sts_value_tid(capture, cause->thread),
      get_name(capture, cause->thread),
      sts_value_text(sts_capture_string(capture, cause->function)),
      sts_value_text(sts_capture_string(capture, cause->path)),
      sts_value(STS_VALUE_DURATION, cause->time),
      sts_value_percent(sts_percent(cause->time, source->total)),
      sts_value_text(cause->device),
      sts_value_if(is_held, STS_VALUE_THREAD, cause->holder),
      sts_value_tid(capture, cause->holder),
      get_name(capture, cause->holder),
      sts_value_if(is_held, STS_VALUE_DURATION, cause->held),
      sts_value(STS_VALUE_TIME, cause->longest_range.start),
      sts_value(STS_VALUE_DURATION, sts_range_length(cause->longest_range)),
      sts_value(STS_VALUE_DURATION, cause->inferred),
      sts_value_chain(cause->chain),
  };

  return cells[column];
}

static int compare_times(gconstpointer left, gconstpointer right) {
  const StsCause *a = left, *b = right;

  return (a->time < b->time) - (a->time > b->time);
}

static const char *find_device(StsWhy *self, const StsCause *cause) {
  const StsCapture *capture = self->capture;

  if ((cause->kind != STS_CAUSE_DISK && cause->kind != STS_CAUSE_GPU) ||
      !sts_step_budget_spend(&self->budget, self->n_search_steps))
    return "";
  StsElement item =
      sts_element_awaited(capture, cause->longest,
                          cause->kind == STS_CAUSE_DISK ? STS_ELEMENT_DISK_REQUEST : STS_ELEMENT_GPU_PACKET);
  return item.kind == STS_ELEMENT_NONE ? "" : sts_capture_track(capture, item.owner)->channel.name;
}

static StsResultTable *finish(StsWhy *self, GError **error) {
  if (!sts_query_context_check(self->budget.context, error))
    return NULL;
  Source source = {self->capture, g_array_ref(self->causes), g_ptr_array_new_with_free_func(g_free),
                   self->total, g_steal_pointer(&self->chains)};

  sts_pass_reach(&self->pass, self->total);
  g_array_sort(self->causes, compare_times);
  for (guint i = 0; i < self->causes->len; i++) {
    StsCause *cause = &g_array_index(self->causes, StsCause, i);
    cause->device = find_device(self, cause);
    if (cause->kind == STS_CAUSE_PREEMPTION && sts_step_budget_check(&self->budget))
      cause->holder = sts_core_holders_find_longest(self->holders, cause->number, &cause->held);
    cause->chain = sts_chain_tally_get_costliest(source.chains, cause->number);
    if (cause->kind == STS_CAUSE_PREEMPTION)
      cause->chain->links[cause->chain->n_links - 1].core_holder = cause->holder;
    g_ptr_array_add(source.labels, sts_cause_label(self->capture, cause));
  }
  StsResultTable *table =
      sts_result_table_new(self->capture, columns, G_N_ELEMENTS(columns), self->causes->len, get_cell,
                           g_memdup2(&source, sizeof source), source_free);
  return sts_query_context_finish(self->budget.context, table, sts_result_table_unref, error);
}

/* The first part adds to the whole itself, and the others are merged into that. */
typedef struct {
  StsWhy *whole;
  const StsThreadTime *time;
  StsStepBudget budget; /* as each part starts with it */
} Explanation;

static void map_threads(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Explanation *self = data;
  const StsThreadTime *time = self->time;
  StsWhy *why = self->whole;

  if (first > 0)
    why = *(StsWhy **)part = create(why->capture, self->budget, why->activity, TRUE);
  for (StsThreadId thread = first; thread < end && sts_step_budget_check(&why->budget); thread++)
    for (guint32 row = time->first[thread]; row < time->first[thread + 1]; row++)
      sts_why_add(why, thread, (StsRange){time->start[row], time->end[row]}, NULL, NULL);
}

static void merge_threads(gpointer data, gpointer explanation) {
  const Explanation *self = explanation;
  g_autoptr(StsWhy) part = *(StsWhy **)data;

  if (!part)
    return;
  self->whole->budget.n_spent += part->budget.n_spent - self->budget.n_spent;
  if (!sts_step_budget_check(&self->whole->budget))
    return;
  g_autofree guint32 *numbers = g_new(guint32, part->causes->len);
  for (guint i = 0; i < part->causes->len; i++)
    numbers[i] = add_to_cause(self->whole, &g_array_index(part->causes, StsCause, i))->number;
  sts_chain_tally_merge(self->whole->chains, part->chains, numbers);
  sts_core_holders_merge(self->whole->holders, part->holders, numbers);
}

StsResultTable *sts_why_explain(StsSelection *selection, StsQueryContext *context, GError **error) {
  static const StsMapMerge over_threads = {sizeof(StsWhy *), map_threads, merge_threads};
  g_autoptr(StsWhy) why = sts_why_new(selection->capture, selection->range, context);
  g_autoptr(StsThreadTime) time = sts_selection_list_time(selection, NULL, context);

  why->pass = sts_pass_begin(context, sts_selection_measure(selection), 0.95);
  sts_map_threads((StsThreadWork){selection->capture, sts_selection_estimate_events(selection), time},
                  context, 0.95, &over_threads, &(Explanation){why, time, why->budget});
  return finish(why, error);
}

StsResultTable *sts_why_explain_range(StsCapture *capture, StsThreadId thread, StsRange range,
                                      StsQueryContext *context, GError **error) {
  g_autoptr(StsWhy) why = sts_why_new(capture, range, context);

  why->pass = sts_pass_begin(context, sts_range_length(range), 0.95);
  sts_why_add(why, thread, range, NULL, NULL);
  return finish(why, error);
}

const StsCause *sts_why_get_cause(const StsResultTable *table, guint32 source_row) {
  g_assert(table->cell == get_cell);

  return &g_array_index(((const Source *)table->source)->causes, StsCause, source_row);
}

StsTime sts_why_get_total(const StsResultTable *table) {
  g_assert(table->cell == get_cell);

  return ((const Source *)table->source)->total;
}

const StsChainTally *sts_why_get_chains(const StsResultTable *table) {
  g_assert(table->cell == get_cell);

  return ((const Source *)table->source)->chains;
}

static char *describe_wait(StsCauseKind kind, const char *thread) {
  switch (kind) {
  case STS_CAUSE_PREEMPTION:
    return g_strdup_printf(_("%s is ready, but not running"), thread);
  case STS_CAUSE_DISK:
    return g_strdup_printf(_("%s waits for the disk"), thread);
  case STS_CAUSE_GPU:
    return g_strdup_printf(_("%s waits for the GPU"), thread);
  case STS_CAUSE_TIMER:
    return g_strdup_printf(_("%s sleeps on a timer"), thread);
  case STS_CAUSE_INTERRUPT:
    return g_strdup_printf(_("%s waits for an interrupt"), thread);
  case STS_CAUSE_QUOTA:
    return g_strdup_printf(_("%s is throttled by a CPU quota"), thread);
  case STS_CAUSE_DEADLOCK:
    return g_strdup_printf(_("%s is deadlocked"), thread);
  case STS_CAUSE_EXECUTION:
  case STS_CAUSE_UNKNOWN:
  case STS_N_CAUSE_KINDS:
    break;
  }
  return g_strdup_printf(_("The capture does not tell what keeps %s"), thread);
}

char *sts_cause_describe(StsCauseKind kind, const char *thread, const char *function, const char *path) {
  g_autofree char *text = NULL;

  if (!*thread)
    thread = _("An unnamed thread");
  if (kind == STS_CAUSE_EXECUTION) {
    text = *function ? g_strdup_printf(_("%s runs %s"), thread, function)
                     : g_strdup_printf(_("%s runs"), thread);
  } else {
    g_autofree char *wait = describe_wait(kind, thread);
    g_autofree char *place = *function ? g_strdup_printf(_("%s in %s"), wait, function) : g_strdup(wait);
    text = g_strconcat(place, *path ? ": " : "", path, NULL);
  }
  return sts_label_text(text);
}

static char *label_facts(const StsCapture *capture, const StsCause *cause) {
  g_autofree char *thread = sts_label_thread(capture, cause->thread);
  g_autofree char *text =
      sts_cause_describe(cause->kind, thread, sts_capture_string(capture, cause->function),
                         sts_capture_string(capture, cause->path));
  g_autofree char *device = sts_label_text(cause->device);
  g_autofree char *holder = sts_label_thread(capture, cause->holder);
  g_autofree char *share = sts_label_percent(sts_percent(cause->held, cause->time));

  if (cause->holder == STS_IDLE)
    return g_strdup_printf(_("%s: its core idles for %s of that"), text, share);
  if (cause->holder != STS_NO_THREAD)
    return g_strdup_printf(_("%s: %s has its core for %s of that"), text, holder, share);
  return *device ? g_strdup_printf(_("%s, on %s"), text, device) : g_steal_pointer(&text);
}

char *sts_cause_label(const StsCapture *capture, const StsCause *cause) {
  g_autofree char *facts = label_facts(capture, cause);
  g_autofree char *share = sts_label_percent(sts_percent(cause->inferred, cause->time));

  if (cause->inferred == 0 || cause->inferred == cause->time)
    return sts_label_guess(g_steal_pointer(&facts), cause->inferred > 0);
  return g_strdup_printf(_("%s (%s of it is a guess)"), facts, share);
}

StsCategory sts_cause_get_category(StsCauseKind kind) {
  static const StsCategory categories[STS_N_CAUSE_KINDS] = {
      [STS_CAUSE_EXECUTION] = STS_CATEGORY_EXECUTION,
      [STS_CAUSE_PREEMPTION] = STS_CATEGORY_PREEMPTION,
      [STS_CAUSE_DISK] = STS_CATEGORY_IO,
      [STS_CAUSE_GPU] = STS_CATEGORY_GPU,
      [STS_CAUSE_TIMER] = STS_CATEGORY_SLEEP,
      [STS_CAUSE_INTERRUPT] = STS_CATEGORY_SLEEP,
      [STS_CAUSE_QUOTA] = STS_CATEGORY_PREEMPTION,
      [STS_CAUSE_DEADLOCK] = STS_CATEGORY_SYNCHRONIZATION,
      [STS_CAUSE_UNKNOWN] = STS_CATEGORY_UNKNOWN,
  };

  return categories[kind];
}
