#include "sts-gain.h"

#include "sts-order.h"
#include "sts-thread-time.h"

/* The program's runs, replayed in their order. Each starts once the one before it and its wake-up have come,
 * and takes as long as it did. What waited for a timer, a device or another program waits as long as it did.
 */
typedef struct {
  const StsProgram *program;
  const StsCapture *capture;
  guint32 *first; /* for each thread, the place of its first run in the arrays below */
  guint32 n_runs;
  StsTime *start, *cut_work, *cut_readiness;
  guint8 *is_freed, *is_begun;
  guint depth;
  GArray *pauses; /* StsRange */

  /* For each thread. */
  guint8 *is_paced;
  StsStackId *listening_stack; /* plus one: where its last wait timed out; else 0 */
  StsTime *listening;          /* since when it has been waiting there */

  StsTime work; /* that is left to do */
} Replay;

static StsTime get_length(const Replay *self, const StsThread *thread, guint32 row) {
  return MAX(sts_range_length(sts_thread_run(thread, row)) -
                 self->cut_work[self->first[thread->channel.index] + row],
             0);
}

static void replay_run(Replay *self, const StsThread *thread, guint32 row);

/* When what @id did at @time comes in the replay; STS_NO_TIME if that is not known. */
static StsTime replay_time(Replay *self, StsThreadId id, StsTime time) {
  if (!sts_is_thread(id) || !self->program->has_thread[id])
    return STS_NO_TIME;
  const StsThread *thread = sts_capture_thread(self->capture, id);
  guint32 row = sts_thread_find_run(thread, time);
  if (row != STS_NO_ROW)
    replay_run(self, thread, row);
  if (row == STS_NO_ROW || self->start[self->first[id] + row] == STS_NO_TIME)
    return STS_NO_TIME;
  StsRange run = sts_thread_run(thread, row);
  double done = time >= run.end ? 1 : (double)(time - run.start) / (double)sts_range_length(run);
  return self->start[self->first[id] + row] + (StsTime)(done * (double)get_length(self, thread, row)) +
         MAX(time - run.end, 0);
}

static StsTime replay_wait(Replay *self, const StsThread *thread, guint32 row, StsTime from) {
  const StsRuns *runs = &thread->runs;
  StsRange waiting = sts_thread_waiting(thread, row);
  StsThreadId readier = runs->readier[row];
  guint32 edge = sts_edges_search(&thread->edges, waiting.end - 1);

  StsTime *listening = &self->listening[thread->channel.index];

  /* A thread that waits with a time-out, again and again, could have been woken at any time since the first.
   */
  if (runs->state[row] != STS_STATE_RUNNABLE) {
    gboolean listens = readier == STS_INTERRUPT &&
                       sts_runs_get_general_reason(runs, row) != STS_REASON_SLEEP &&
                       sts_runs_get_wait(self->capture, runs, row).kind == STS_WAIT_TIMER;
    StsTime since = self->listening_stack[thread->channel.index] == STS_SPARSE_GET(runs, stack, row) + 1
                        ? *listening
                        : from;
    if (sts_is_thread(readier))
      from = since;
    *listening = since;
    self->listening_stack[thread->channel.index] = listens ? STS_SPARSE_GET(runs, stack, row) + 1 : 0;
  }
  if (self->is_freed[self->first[thread->channel.index] + row] || sts_range_length(waiting) == 0)
    return from;
  /* A try that timed out lasts only while its holder holds. */
  if (!sts_is_thread(readier) && edge < thread->edges.table.n_rows && thread->edges.start[edge] < waiting.end)
    readier = thread->edges.holder[edge];
  StsTime woken = replay_time(self, readier, waiting.end);
  gboolean stops_a_ticker = sts_is_thread(readier) && self->is_paced[readier] &&
                            sts_runs_get_wait(self->capture, runs, row).kind == STS_WAIT_THREAD;
  return woken == STS_NO_TIME || stops_a_ticker ? from + sts_range_length(waiting) : MAX(from, woken);
}

static StsTime replay_start(Replay *self, const StsThread *thread, guint32 row) {
  guint32 place = self->first[thread->channel.index] + row;
  StsTime start = thread->runs.start[row];

  if (row == 0) {
    StsTime born = replay_time(self, thread->creator, thread->lifetime.start);
    return born == STS_NO_TIME ? start : born + (start - thread->lifetime.start);
  }
  StsTime woken =
      replay_wait(self, thread, row - 1, self->start[place - 1] + get_length(self, thread, row - 1));
  StsTime readiness = self->is_freed[place - 1] ? 0 : start - sts_thread_waiting(thread, row - 1).end;
  return woken + MAX(readiness - self->cut_readiness[place - 1], 0);
}

/* Runs that start at one instant come in any order, so a readier's may have to be taken first. */
static void replay_run(Replay *self, const StsThread *thread, guint32 row) {
  enum { MAX_DEPTH = 32 };
  guint32 place = self->first[thread->channel.index] + row;

  if (self->is_begun[place] || self->depth == MAX_DEPTH)
    return;
  self->depth++;
  if (row > 0)
    replay_run(self, thread, row - 1);
  if (row == 0 || self->start[place - 1] != STS_NO_TIME) {
    self->is_begun[place] = TRUE;
    StsTime start = replay_start(self, thread, row);
    self->start[place] = MIN(start, thread->runs.start[row]);
  }
  self->depth--;
}

static void apply_cut(Replay *self, const StsCut *cut) {
  if (!self->program->has_thread[cut->element.owner] ||
      (cut->element.kind != STS_ELEMENT_STALL && cut->element.kind != STS_ELEMENT_RUN))
    return;
  const StsThread *thread = sts_capture_thread(self->capture, cut->element.owner);
  guint32 place = self->first[cut->element.owner] + cut->element.row;

  if (cut->element.kind == STS_ELEMENT_RUN) {
    StsTime time = MIN(cut->time, get_length(self, thread, cut->element.row));
    self->cut_work[place] += time;
    self->work -= cut->kind == STS_CUT_SHARED_WORK ? 0 : time;
  } else if (cut->kind == STS_CUT_READINESS) {
    self->cut_readiness[place] = sts_add_saturating(self->cut_readiness[place], cut->time);
  } else {
    if (cut->kind == STS_CUT_PAUSE && !self->is_freed[place])
      g_array_append_vals(self->pauses, (StsRange[]){sts_thread_waiting(thread, cut->element.row)}, 1);
    self->is_freed[place] = TRUE;
  }
}

/* While the world is stopped, only the collector runs. */
static void cut_pauses(Replay *self) {
  g_autoptr(StsThreadTime) pauses = sts_thread_time_new(1);

  g_array_sort(self->pauses, sts_compare_times);
  for (guint i = 0; i < self->pauses->len; i++)
    sts_thread_time_add(pauses, g_array_index(self->pauses, StsRange, i));
  sts_thread_time_finish_thread(pauses);
  for (StsThreadId id = 0; self->pauses->len > 0 && id < self->capture->threads->len; id++) {
    StsIntervalCursor cursor = sts_interval_cursor(pauses, 0);
    for (guint32 row = 0; row < self->first[id + 1] - self->first[id]; row++) {
      StsTime time =
          sts_interval_cursor_overlap(&cursor, sts_thread_run(sts_capture_thread(self->capture, id), row));
      apply_cut(self, &(StsCut){STS_CUT_WORK, {STS_ELEMENT_RUN, id, row}, .time = time});
    }
  }
}

/* The function that is to blame goes from all of its thread's runs, also where nobody waits for it yet. */
static void cut_function(Replay *self, const StsLink *culprit) {
  const StsSamples *samples = &self->capture->samples;
  const StsThread *thread = sts_capture_thread(self->capture, culprit->element.owner);

  for (guint32 row = 0, place = 0; row < thread->runs.table.n_rows; row++) {
    StsRange run = sts_thread_run(thread, row);
    guint32 n_samples = 0, n_within = 0;

    for (; place < thread->samples.table.n_rows && samples->time[thread->samples.row[place]] < run.end;
         place++) {
      n_samples++;
      n_within += sts_stacks_has_own_function(&self->capture->stacks,
                                              samples->stack[thread->samples.row[place]], culprit->function);
    }
    StsTime share = n_samples > 0 ? sts_range_length(run) / n_samples * n_within : 0;
    StsTime more = share - self->cut_work[self->first[thread->channel.index] + row];
    if (more > 0)
      apply_cut(self, &(StsCut){STS_CUT_WORK, {STS_ELEMENT_RUN, thread->channel.index, row}, .time = more});
  }
}

/* A thread that ticks until the program's last moments is stopped by the program, and does not hold it up. */
static gboolean is_paced(const Replay *self, const StsThread *thread, StsRange life) {
  const StsRuns *runs = &thread->runs;
  StsTime slept = 0;

  if (thread->channel.index == self->program->root || thread->kind == STS_KIND_MAIN ||
      thread->lifetime.end < life.end - sts_range_length(life) / 10)
    return FALSE;
  for (guint32 row = 0; row < runs->table.n_rows; row++) {
    gboolean is_last = row + 2 >= runs->table.n_rows;
    if (!self->is_freed[self->first[thread->channel.index] + row] &&
        (is_last || sts_runs_get_wait(self->capture, runs, row).kind == STS_WAIT_TIMER))
      slept += sts_range_length(sts_thread_waiting(thread, row));
  }
  return slept > sts_range_length(thread->lifetime) / 10 * 9;
}

static StsTime replay_runs(Replay *self, StsRange life, StsQueryContext *context) {
  const StsCapture *capture = self->capture;
  g_autofree StsTime *starts = g_new(StsTime, self->n_runs);
  g_autofree StsThreadId *owners = g_new(StsThreadId, self->n_runs);
  StsTime end = life.start;

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    self->is_paced[id] = self->program->has_thread[id] && is_paced(self, thread, life);
    for (guint32 place = self->first[id]; place < self->first[id + 1]; place++) {
      starts[place] = thread->runs.start[place - self->first[id]];
      owners[place] = id;
      self->start[place] = STS_NO_TIME;
    }
  }
  g_autofree guint32 *order = sts_order_by_keys(starts, self->n_runs, FALSE, context);
  for (guint32 i = 0; i < self->n_runs && sts_query_context_check(i % 65536 == 0 ? context : NULL, NULL);
       i++) {
    const StsThread *thread = sts_capture_thread(capture, owners[order[i]]);
    guint32 row = order[i] - self->first[thread->channel.index];

    replay_run(self, thread, row);
    if (!self->is_paced[thread->channel.index] && row + 1 == thread->runs.table.n_rows &&
        thread->runs.end[row] <= life.end)
      end = MAX(end, self->start[order[i]] + get_length(self, thread, row));
  }
  return end;
}

static StsTime predict_for_program(const StsProgram *program, const GArray *cuts, guint32 number,
                                   const StsLink *culprit, StsQueryContext *context) {
  enum { MAX_RUNS = 1 << 25 };
  const StsCapture *capture = program->capture;
  StsRange life = sts_capture_thread(capture, program->root)->lifetime;
  g_autofree guint32 *first = g_new0(guint32, capture->threads->len + 1);
  Replay self = {program, capture, first};
  guint n_busy = 0;

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    guint32 n_runs = program->has_thread[id] ? sts_capture_thread(capture, id)->runs.table.n_rows : 0;
    if (n_runs > MAX_RUNS - first[id])
      return STS_NO_TIME;
    self.n_runs = first[id + 1] = first[id] + n_runs;
    self.work += sts_thread_sum(sts_capture_thread(capture, id), n_runs > 0 ? life : (StsRange){0}).execution;
    n_busy += program->executed[id] >= sts_range_length(life) / 100;
  }
  g_autofree StsTime *start = self.start = g_new(StsTime, self.n_runs);
  g_autofree StsTime *cut_work = self.cut_work = g_new0(StsTime, self.n_runs);
  g_autofree StsTime *cut_readiness = self.cut_readiness = g_new0(StsTime, self.n_runs);
  g_autofree guint8 *is_freed = self.is_freed = g_new0(guint8, self.n_runs);
  g_autofree guint8 *is_begun = self.is_begun = g_new0(guint8, self.n_runs);
  g_autofree StsStackId *listening_stack = self.listening_stack = g_new0(StsStackId, capture->threads->len);
  g_autofree StsTime *listening = self.listening = g_new0(StsTime, capture->threads->len);
  g_autofree guint8 *paced = self.is_paced = g_new0(guint8, capture->threads->len);

  g_autoptr(GArray) pauses = self.pauses = g_array_new(FALSE, FALSE, sizeof(StsRange));
  gboolean cuts_culprit = FALSE;
  for (const StsCut *cut = (StsCut *)cuts->data; cut < (StsCut *)cuts->data + cuts->len; cut++) {
    if (cut->finding != number)
      continue;
    apply_cut(&self, cut);
    cuts_culprit |= cut->kind == STS_CUT_WORK && cut->victim.owner != cut->element.owner &&
                    cut->element.owner == culprit->element.owner;
  }
  if (cuts_culprit && culprit->is_running && culprit->function != STS_NO_STRING &&
      program->has_thread[culprit->element.owner])
    cut_function(&self, culprit);
  cut_pauses(&self);
  /* However the waits go, the work still needs its cores. */
  StsTime least = self.work / MAX(MIN(capture->cores->len, n_busy), 1);
  StsTime end = replay_runs(&self, life, context);
  return MAX(life.end - MAX(end, life.start + least), 0);
}

/* The row at which the task that @victim lies in begins. It looks back no further than @cursor, whose task is
 * known. STS_NO_ROW if the thread shows no tasks. */
static guint32 find_task(const StsCapture *capture, StsElement victim, StsElement *cursor, guint32 *task) {
  const StsRuns *runs = &sts_capture_thread(capture, victim.owner)->runs;
  gboolean is_known =
      cursor->kind != STS_ELEMENT_NONE && cursor->owner == victim.owner && cursor->row <= victim.row;
  guint32 row = victim.row, stop = is_known ? cursor->row : 0;

  while (row > stop && !sts_runs_have_wait_flag(runs, row - 1, STS_WAIT_BETWEEN_TASKS))
    row--;
  if (row > stop || !is_known)
    *task = row > 0 ? row : STS_NO_ROW;
  *cursor = victim;
  return *task;
}

/* Tasks that lost this much or more hold half of all that was lost. A request, a span or a call that lies in
 * no task is one itself. */
static StsTime predict_for_task(const StsCapture *capture, const GArray *cuts, guint32 number) {
  g_autoptr(GArray) losses = g_array_new(FALSE, TRUE, sizeof(StsTime));
  g_auto(StsIdMap) tasks = {0};
  StsElement cursor = STS_NO_ELEMENT;
  guint32 last_task = STS_NO_ROW;
  StsTime total = 0, sum = 0;

  for (const StsCut *cut = (StsCut *)cuts->data; cut < (StsCut *)cuts->data + cuts->len; cut++) {
    StsElement victim = cut->victim;
    if (cut->finding != number)
      continue;
    if (victim.kind == STS_ELEMENT_STALL || victim.kind == STS_ELEMENT_RUN) {
      guint32 task = find_task(capture, victim, &cursor, &last_task);
      if (task == STS_NO_ROW && !sts_runs_have_wait_flag(&sts_capture_thread(capture, victim.owner)->runs,
                                                         victim.row, STS_WAIT_ASKS | STS_WAIT_IN_TASK))
        continue;
      victim.row = task != STS_NO_ROW ? task : victim.row;
    }
    guint32 place = sts_id_map_number(&tasks, sts_id_pair(victim.owner, victim.row));
    StsTime *loss = &g_array_index(g_array_set_size(losses, tasks.n_used), StsTime, place);
    *loss = sts_add_saturating(*loss, cut->time);
    total = sts_add_saturating(total, cut->time);
  }
  g_array_sort(losses, sts_compare_times);
  for (guint i = 0; i < losses->len; i++)
    if ((sum = sts_add_saturating(sum, g_array_index(losses, StsTime, i))) >= total - total / 2)
      return g_array_index(losses, StsTime, i);
  return STS_NO_TIME;
}

void sts_gain_predict(const StsProgram *program, gboolean runs_to_end, const GArray *cuts, guint32 number,
                      StsFinding *finding, StsQueryContext *context) {
  enum { MIN_GAIN_FRACTION = 20 }; /* less is within the replay's error */
  gboolean cuts_anything = FALSE;

  for (guint i = 0; cuts && i < cuts->len && !cuts_anything; i++)
    cuts_anything = g_array_index(cuts, StsCut, i).finding == number;
  if (!cuts_anything)
    return;
  if (runs_to_end && !sts_element_is_span(finding->worst)) {
    StsTime gain = predict_for_program(program, cuts, number, sts_links_get_last(finding->chain), context);
    finding->gain = gain != STS_NO_TIME && gain < finding->cost / MIN_GAIN_FRACTION ? 0 : gain;
  }
  /* A program that is paced or timed ends no sooner, but its frames and requests can. */
  if (finding->gain == STS_NO_TIME || (finding->gain == 0 && finding->kind != STS_FINDING_DISK)) {
    StsTime gain = predict_for_task(program->capture, cuts, number);
    finding->gain_is_for_task = gain != STS_NO_TIME;
    finding->gain = gain != STS_NO_TIME ? gain : finding->gain;
  }
}
