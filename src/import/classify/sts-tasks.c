/* Cuts the time of each thread that has a loop into tasks, at its idle waits. */
#include "sts-classify.h"
#include "sts-places.h"
#include "sts-rules.h"
#include "sts-task-names.h"

typedef struct {
  StsCapture *capture;
  StsThread *thread;
  const StsWaitPlace *places;
  StsTaskNamer *namer;

  /* The latest wait of its loop. */
  StsStackId loop;
  StsStringId loop_name;
} Cutter;

static gboolean has_loop(const StsRuns *runs) {
  for (guint32 row = 0; runs->stack && runs->wait_flags && row < runs->table.n_rows; row++)
    if (runs->wait_flags[row] & STS_WAIT_BETWEEN_TASKS)
      return TRUE;
  return FALSE;
}

static void enter_loop(Cutter *self, StsStackId stack) {
  if (self->loop_name != STS_NO_STRING && (stack == self->loop || self->places[stack].depth == 0))
    return;
  self->loop = stack;
  self->loop_name = sts_stacks_find_own_function(&self->capture->stacks, stack);
  if (self->loop_name == STS_NO_STRING)
    self->loop_name = sts_strings_add(self->capture->strings, self->thread->channel.name);
}

/* A wait that can be idling is, unless its stack shows that it lies at least @depth frames below the loop's.
 */
static gboolean idles(const Cutter *self, guint32 row, guint32 depth) {
  const StsRuns *runs = &self->thread->runs;
  StsWaitPlace place = self->places[runs->stack[row]], loop = self->places[self->loop];

  return sts_stall_may_idle(self->capture, self->thread, row) &&
         (sts_runs_have_wait_flag(runs, row, STS_WAIT_SERVES) || place.root != loop.root ||
          place.depth < loop.depth + depth);
}

/* An event loop takes its next turn also while it has a request out. */
static gboolean polls_in_loop(const Cutter *self, guint32 row) {
  const StsRuns *runs = &self->thread->runs;

  return sts_thread_has_stall(self->thread, row) &&
         sts_runs_get_general_reason(runs, row) == STS_REASON_POLL &&
         self->places[runs->stack[row]].node == self->places[self->loop].node;
}

static void add_task(Cutter *self, guint32 first, guint32 last, StsTime end, StsItemFlags flags) {
  StsItems *tasks = &self->thread->tasks;
  StsRange range = {self->thread->runs.start[first], end};

  if (sts_range_length(range) == 0)
    return;
  StsStringId name = sts_task_namer_find(self->namer, self->thread, first, last, range, self->loop);
  guint32 row = sts_items_add(tasks, range, name != STS_NO_STRING ? name : self->loop_name, flags);
  STS_SPARSE_SET(tasks, detail, row, self->loop_name);
}

/* Whether the capture lacks some of what the thread did between run @row and the next. */
static gboolean has_gap(const StsThread *thread, guint32 row) {
  return !sts_thread_has_stall(thread, row) || STS_SPARSE_GET(&thread->runs, lost, row) != 0;
}

/* What follows the last turn is a task that is still going on, unless the thread has left its loop. */
static void add_last_task(Cutter *self, guint32 first) {
  const StsThread *thread = self->thread;
  guint32 row = first, n_rows = thread->runs.table.n_rows;

  if (first == n_rows || thread->runs.state[n_rows - 1] == STS_STATE_DEAD)
    return;
  for (; !idles(self, row, 1); row++) {
    if (row + 1 == n_rows || has_gap(thread, row)) {
      add_task(self, first, row, sts_thread_stall(thread, row).end, STS_ITEM_OPEN);
      return;
    }
  }
}

static guint32 find_last_turn(const StsRuns *runs) {
  guint32 row = runs->table.n_rows - 1;

  while (!(runs->wait_flags[row] & STS_WAIT_BETWEEN_TASKS))
    row--;
  return row;
}

/* A toolkit's loop has work from its start, and draws the first frame before it ever waits. Returns the run
 * in which the thread is first seen under the library's function that waits, or STS_NO_ROW. */
static guint32 find_loop_entry(const Cutter *self) {
  const StsStacks *stacks = &self->capture->stacks;
  const StsSamples *samples = &self->capture->samples;
  const StsThread *thread = self->thread;
  StsStackId node = self->places[self->loop].node;
  guint32 next = 0;

  while (node != STS_NO_STACK && sts_stacks_top(stacks, node)->unnamed)
    node = self->places[stacks->parent[node]].node;
  if (!thread->is_interactive || node == STS_NO_STACK ||
      g_str_equal(sts_capture_string(self->capture, sts_stacks_top(stacks, node)->own_name), "main"))
    return STS_NO_ROW;
  StsStringId function = sts_stacks_top(stacks, node)->own_name;
  for (guint32 row = 0; !(thread->runs.wait_flags[row] & STS_WAIT_BETWEEN_TASKS); row++) {
    for (; next < thread->samples.table.n_rows &&
           samples->time[thread->samples.row[next]] < thread->runs.end[row];
         next++)
      if (sts_stacks_has_own_function(stacks, samples->stack[thread->samples.row[next]], function))
        return row;
    if (sts_stacks_has_own_function(stacks, thread->runs.stack[row], function))
      return row + 1;
  }
  return STS_NO_ROW;
}

static void cut_thread(Cutter *self) {
  const StsThread *thread = self->thread;
  const StsRuns *runs = &thread->runs;
  guint32 first = STS_NO_ROW; /* of the task that is under way */
  guint32 last_turn = find_last_turn(runs);
  gboolean follows_gap = FALSE;

  enter_loop(self, runs->stack[last_turn]);
  for (guint32 row = last_turn; row < runs->table.n_rows; row++)
    last_turn = polls_in_loop(self, row) ? row : last_turn;
  guint32 entry = find_loop_entry(self);
  for (guint32 row = 0; row <= last_turn; row++) {
    if (row == entry)
      first = row;
    gboolean is_turn = runs->wait_flags[row] & STS_WAIT_BETWEEN_TASKS || polls_in_loop(self, row);
    gboolean is_idle = is_turn || (first != STS_NO_ROW && idles(self, row, 0));

    if (!is_idle && !has_gap(thread, row))
      continue;
    if (first != STS_NO_ROW)
      add_task(self, first, row, is_idle ? runs->end[row] : sts_thread_stall(thread, row).end,
               is_idle && !follows_gap ? 0 : STS_ITEM_OPEN);
    if (is_turn)
      enter_loop(self, runs->stack[row]);
    follows_gap = has_gap(thread, row);
    first = is_idle || first != STS_NO_ROW ? row + 1 : STS_NO_ROW;
  }
  if (first != STS_NO_ROW)
    add_last_task(self, first);
}

static gboolean keeps_house(const StsCapture *capture, const StsThread *thread) {
  const StsStacks *stacks = &capture->stacks;

  for (StsStackId node = thread->runs.stack[find_last_turn(&thread->runs)]; node != STS_NO_STACK;
       node = stacks->parent[node])
    if (sts_patterns_match_function(sts_rules_get()->housekeeping_functions,
                                    sts_capture_string(capture, sts_stacks_top(stacks, node)->function)) !=
        STS_NO_RULE)
      return TRUE;
  return thread->kind == STS_KIND_GRAPHICS || thread->kind == STS_KIND_DEBUGGER_HELPER ||
         thread->kind == STS_KIND_COLLECTOR || thread->kind == STS_KIND_COMPILER;
}

void sts_classify_tasks(StsCapture *capture) {
  g_autofree StsWaitPlace *places = NULL;
  g_autoptr(StsTaskNamer) namer = NULL;

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    StsThread *thread = sts_capture_thread(capture, id);

    if (thread->kind == STS_KIND_KERNEL || !has_loop(&thread->runs))
      continue;
    if (!places) {
      places = sts_places_find(capture);
      namer = sts_task_namer_new(capture);
    }
    thread->is_interactive = sts_places_show_interaction(places, capture, thread);
    cut_thread(&(Cutter){capture, thread, places, namer});
    sts_items_seal(&thread->tasks);
    thread->is_housekeeper = keeps_house(capture, thread);
  }
}
