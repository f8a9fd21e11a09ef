#include "sts-schedule.h"

const char *const schedule_functions[] = {"preempt_schedule", "futex_wait", "io_schedule", "do_nanosleep"};
const char *const schedule_spans[] = {"Frame", "Load", "Draw"};
const char *const schedule_files[] = {"/a", "/b", "/c"};

static const StsCategory categories[] = {STS_CATEGORY_PREEMPTION, STS_CATEGORY_SYNCHRONIZATION,
                                         STS_CATEGORY_IO, STS_CATEGORY_SLEEP};

enum { MAX_DEPTH = 3 };

typedef struct {
  int core, stall, operation;
  int spans[MAX_DEPTH], depth;
  gboolean asleep;
} ThreadState;

typedef struct {
  Schedule *schedule;
  GRand *random;
  GString *text;
  int tick;
  int running[N_CORES];
  ThreadState threads[N_THREADS];
} Simulation;

static int roll(Simulation *self, int n) {
  return g_rand_int_range(self->random, 0, n);
}

static int tid(int thread) {
  return thread == NOBODY ? 0 : FIRST_TID + thread;
}

G_GNUC_PRINTF(5, 6)
static void emit(Simulation *self, int core, int thread, gboolean in_interrupt, const char *format, ...) {
  va_list arguments;

  g_string_append_printf(self->text, "t%d-%d (%d) [%03d] d.%c2. 100.%06d: ", tid(thread), tid(thread),
                         thread == NOBODY ? 0 : schedule_pid(thread), core, in_interrupt ? 'h' : '.',
                         self->tick);
  va_start(arguments, format);
  g_string_append_vprintf(self->text, format, arguments);
  va_end(arguments);
  g_string_append_c(self->text, '\n');
}

static void begin_or_end_span(Simulation *self, int core, int thread) {
  ThreadState *state = &self->threads[thread];
  GArray *spans = self->schedule->spans;

  if (state->depth == MAX_DEPTH || (state->depth > 0 && roll(self, 2))) {
    g_array_index(spans, PlainItem, state->spans[--state->depth]).end = self->tick;
    emit(self, core, thread, FALSE, "tracing_mark_write: E|%d", schedule_pid(thread));
    return;
  }
  PlainItem span = {thread, self->tick, N_TICKS, roll(self, N_NAMES)};
  state->spans[state->depth++] = (int)spans->len;
  g_array_append_val(spans, span);
  emit(self, core, thread, FALSE, "tracing_mark_write: B|%d|%s", schedule_pid(thread),
       schedule_spans[span.name]);
}

static void enter_or_exit_call(Simulation *self, int core, int thread) {
  ThreadState *state = &self->threads[thread];
  GArray *operations = self->schedule->operations;

  if (state->operation != NOBODY) {
    PlainItem *operation = &g_array_index(operations, PlainItem, state->operation);
    operation->end = self->tick;
    state->operation = NOBODY;
    emit(self, core, thread, FALSE, "sys_%s -> 0x10", sts_directions[operation->direction].name);
    return;
  }
  PlainItem operation = {thread, self->tick, N_TICKS, roll(self, N_NAMES), roll(self, STS_N_DIRECTIONS)};
  state->operation = (int)operations->len;
  g_array_append_val(operations, operation);
  emit(self, core, thread, FALSE, "sys_openat(dfd: ffffff9c, filename: 1000, flags: 2, mode: 0)");
  emit(self, core, thread, FALSE, "vfs_getname: (do_filp_open+0x0/0x160) pathname=\"%s\"",
       schedule_files[operation.name]);
  emit(self, core, thread, FALSE, "sys_openat -> 0x%x", 3 + thread);
  emit(self, core, thread, FALSE, "sys_%s(fd: %x, buf: 1000, count: 10)",
       sts_directions[operation.direction].name, 3 + thread);
}

static void wake(Simulation *self, int core, int sleeper) {
  int waker = self->running[core];
  gboolean by_interrupt = waker == NOBODY || roll(self, 3) == 0;

  if (!self->threads[sleeper].asleep)
    return;
  PlainStall *stall = &g_array_index(self->schedule->stalls, PlainStall, self->threads[sleeper].stall);
  stall->readier = by_interrupt ? INTERRUPT : waker;
  stall->readied = self->tick;
  self->threads[sleeper].asleep = FALSE;
  emit(self, core, waker, by_interrupt, "sched_waking: comm=t%d pid=%d prio=120 target_cpu=000", tid(sleeper),
       tid(sleeper));
}

static void context_switch(Simulation *self, int core, int to) {
  Schedule *schedule = self->schedule;
  int from = self->running[core], function = from == NOBODY ? 0 : roll(self, N_FUNCTIONS);

  if (self->threads[to].asleep || self->threads[to].core != NOBODY)
    to = NOBODY;
  if (from == to)
    return;
  g_array_append_vals(schedule->switches, &(PlainSwitch){self->tick, core, from, to}, 1);
  emit(
      self, core, from, FALSE,
      "sched_switch: prev_comm=t%d prev_pid=%d prev_prio=120 prev_state=%c ==> next_comm=t%d next_pid=%d next_prio=120",
      tid(from), tid(from), "RSDS"[function], tid(to), tid(to));
  if (from != NOBODY) {
    PlainStall stall = {from,     self->tick,           N_TICKS, function == 0 ? self->tick : N_TICKS,
                        function, categories[function], NOBODY};
    emit(self, core, from, FALSE, "<stack trace>\n => %s\n => do_syscall_64", schedule_functions[function]);
    self->threads[from].core = NOBODY;
    self->threads[from].stall = (int)schedule->stalls->len;
    self->threads[from].asleep = function != 0;
    g_array_append_val(schedule->stalls, stall);
  }
  if (to != NOBODY) {
    if (self->threads[to].stall != NOBODY)
      g_array_index(schedule->stalls, PlainStall, self->threads[to].stall).end = self->tick;
    self->threads[to].core = core;
    self->threads[to].stall = NOBODY;
  }
  self->running[core] = to;
}

/* Several things can happen in one tick, so some runs, stalls and items have no length. */
static void act(Simulation *self, int core) {
  while (roll(self, 2) == 0) {
    int thread = self->running[core], choice = roll(self, 10);

    if (choice < 4)
      wake(self, core, roll(self, N_THREADS));
    else if (choice < 7)
      context_switch(self, core, roll(self, N_THREADS));
    else if (thread != NOBODY)
      (choice == 7 ? begin_or_end_span : enter_or_exit_call)(self, core, thread);
  }
}

static void record_tick(Simulation *self) {
  for (int thread = 0; thread < N_THREADS; thread++) {
    const ThreadState *state = &self->threads[thread];
    PlainTick *tick = &self->schedule->ticks[thread][self->tick];

    *tick = (PlainTick){state->core, state->stall, 0, state->operation};
    for (int depth = 0; depth < state->depth; depth++)
      tick->spans |= 1U << g_array_index(self->schedule->spans, PlainItem, state->spans[depth]).name;
  }
}

Schedule *schedule_new(guint32 seed) {
  Schedule *schedule = g_new0(Schedule, 1);
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  g_autoptr(GString) text = g_string_new("# tracer: nop\n");
  Simulation self = {schedule, random, text, 0, {NOBODY, NOBODY}};

  schedule->stalls = g_array_new(FALSE, FALSE, sizeof(PlainStall));
  schedule->spans = g_array_new(FALSE, FALSE, sizeof(PlainItem));
  schedule->operations = g_array_new(FALSE, FALSE, sizeof(PlainItem));
  schedule->switches = g_array_new(FALSE, FALSE, sizeof(PlainSwitch));
  for (int thread = 0; thread < N_THREADS; thread++)
    self.threads[thread] = (ThreadState){NOBODY, NOBODY, NOBODY};
  emit(&self, 0, NOBODY, FALSE, "cpu_idle: state=1 cpu_id=0");
  for (; self.tick < N_TICKS; self.tick++) {
    for (int core = 0; core < N_CORES; core++)
      act(&self, core);
    record_tick(&self);
  }
  emit(&self, 0, self.running[0], TRUE, "cpu_frequency: state=1 cpu_id=0");

  schedule->capture = sts_test_load_text(text->str);
  for (int thread = 0; thread < N_THREADS; thread++) {
    g_autofree char *name = g_strdup_printf("t%d", tid(thread));
    schedule->ids[thread] = sts_test_thread(schedule->capture, name)->channel.index;
  }
  return schedule;
}

void schedule_free(Schedule *self) {
  g_object_unref(self->capture);
  g_array_unref(self->stalls);
  g_array_unref(self->spans);
  g_array_unref(self->operations);
  g_array_unref(self->switches);
  g_free(self);
}
