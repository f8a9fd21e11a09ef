#include "sts-readiers.h"

#include "sts-rules.h"

/* Where a stack passes from user code into the kernel. */
typedef struct {
  StsStackId caller; /* the innermost user frame */
  StsStackId entry;  /* the outermost kernel frame */
} Boundary;

typedef enum {
  ENTRY_UNSEEN,
  ENTRY_OF_CALLS,      /* a thread has blocked under it, which no interrupt can */
  ENTRY_OF_INTERRUPTS, /* it is reached from code that makes no system calls */
} Entry;

struct _StsReadiers {
  const StsCapture *capture;

  /* Learnt when the first stack needs them. */
  Boundary *boundaries;     /* for each stack */
  guint8 *entries;          /* an Entry for each frame */
  gboolean *has_interrupt;  /* for each stack: one of its frames is an ENTRY_OF_INTERRUPTS */
  StsIdMap calling_modules; /* whether each makes system calls */
  gboolean knows_interrupts;

  /* Likewise. */
  StsTime *run_times, idle_time;
  const StsRuns *tallied;     /* the thread that the next is of */
  StsIdMap interrupted_kinds; /* whether interrupts alone can account for its waits with a stack and state */
};

StsReadiers *sts_readiers_new(const StsCapture *capture) {
  return g_memdup2(&(StsReadiers){capture}, sizeof(StsReadiers));
}

void sts_readiers_free(StsReadiers *self) {
  g_free(self->boundaries);
  g_free(self->entries);
  g_free(self->has_interrupt);
  sts_id_map_clear(&self->calling_modules);
  g_free(self->run_times);
  sts_id_map_clear(&self->interrupted_kinds);
  g_free(self);
}

static Boundary *find_boundaries(const StsStacks *stacks) {
  Boundary *boundaries = g_new0(Boundary, stacks->table.n_rows);

  for (StsStackId stack = 1; stack < stacks->table.n_rows; stack++) {
    boundaries[stack] = boundaries[stacks->parent[stack]];
    if (sts_stacks_top(stacks, stack)->origin != STS_FRAME_KERNEL)
      boundaries[stack] = (Boundary){stack};
    else if (boundaries[stack].entry == STS_NO_STACK)
      boundaries[stack].entry = stack;
  }
  return boundaries;
}

/* Go, and a program that is linked statically, make their calls themselves. */
static void learn_calls(StsReadiers *self, const StsRuns *runs) {
  const StsStacks *stacks = &self->capture->stacks;

  for (guint32 row = 0; runs->stack && row < runs->table.n_rows; row++) {
    Boundary boundary = self->boundaries[runs->stack[row]];
    if (runs->state[row] == STS_STATE_RUNNABLE || boundary.caller == STS_NO_STACK)
      continue;
    if (boundary.entry != STS_NO_STACK)
      self->entries[stacks->frame[boundary.entry]] = ENTRY_OF_CALLS;
    /* Code of any kind can block in a page fault, which is uninterruptible. */
    if (runs->state[row] == STS_STATE_SLEEPING)
      sts_id_map_set(&self->calling_modules, sts_stacks_top(stacks, boundary.caller)->module, TRUE);
  }
}

static gboolean makes_calls(StsReadiers *self, StsStackId caller) {
  StsStringId module = sts_stacks_top(&self->capture->stacks, caller)->module;

  if (sts_id_map_get(&self->calling_modules, module) == STS_NO_ID) {
    const char *path = sts_capture_string(self->capture, module);
    sts_id_map_set(&self->calling_modules, module,
                   !*path || g_str_equal(path, STS_UNKNOWN_FUNCTION) ||
                       sts_patterns_match_module(sts_rules_get()->c_libraries, path) != STS_NO_RULE);
  }
  return sts_id_map_get(&self->calling_modules, module);
}

/* An interrupt that comes during a system call enters by the same frame as one that comes in user code. */
static void learn(StsReadiers *self) {
  const StsStacks *stacks = &self->capture->stacks;

  self->boundaries = find_boundaries(stacks);
  self->entries = g_new0(guint8, stacks->frames->len);
  self->has_interrupt = g_new0(gboolean, stacks->table.n_rows);
  for (StsThreadId id = 0; id < self->capture->threads->len; id++)
    learn_calls(self, &sts_capture_thread(self->capture, id)->runs);
  for (StsStackId stack = 1; stack < stacks->table.n_rows; stack++) {
    Boundary boundary = self->boundaries[stack];
    /* A sample of a system call can begin at any of its entry's instructions, but has no frame within that.
     */
    if (boundary.entry == stacks->parent[stack] && boundary.entry != STS_NO_STACK &&
        boundary.caller != STS_NO_STACK && self->entries[stacks->frame[boundary.entry]] == ENTRY_UNSEEN &&
        !makes_calls(self, boundary.caller)) {
      self->entries[stacks->frame[boundary.entry]] = ENTRY_OF_INTERRUPTS;
      self->knows_interrupts = TRUE;
    }
  }
  for (StsStackId stack = 1; stack < stacks->table.n_rows; stack++)
    self->has_interrupt[stack] = self->has_interrupt[stacks->parent[stack]] ||
                                 self->entries[stacks->frame[stack]] == ENTRY_OF_INTERRUPTS;
}

static void measure_run_times(StsReadiers *self) {
  const StsCapture *capture = self->capture;

  self->run_times = g_new0(StsTime, capture->threads->len);
  for (guint number = 0; number < capture->cores->len; number++) {
    const StsCpuSlices *slices = &sts_capture_core(capture, number)->slices;
    for (guint32 row = 0; row + 1 < slices->table.n_rows; row++) {
      StsTime length = slices->time[row + 1] - slices->time[row];
      if (sts_is_thread(slices->thread[row]))
        self->run_times[slices->thread[row]] += length;
      else if (slices->thread[row] == STS_IDLE)
        self->idle_time += length;
    }
  }
}

static guint64 get_kind(const StsRuns *runs, guint32 row) {
  return sts_id_pair(STS_SPARSE_GET(runs, stack, row), runs->state[row]);
}

static guint32 get_count(const StsIdMap *counts, guint64 key) {
  guint32 count = sts_id_map_get(counts, key);

  return count == STS_NO_ID ? 0 : count;
}

/* Interrupts find a thread on the core as often as they find it idle, for the time that each has it. If no
 * thread is found there much more often than that, all of them are probably only in the way. */
static void tally(StsReadiers *self, const StsRuns *runs) {
  enum { MIN_INTERRUPTS = 3, MARGIN = 3, SLACK = 2 };
  g_auto(StsIdMap) kinds = {0};
  g_auto(StsIdMap) counts = {0};

  self->tallied = runs;
  sts_id_map_clear(&self->interrupted_kinds);
  for (guint32 row = 0; row < runs->table.n_rows; row++) {
    guint64 key = sts_id_pair(sts_id_map_number(&kinds, get_kind(runs, row)), runs->readier[row]);
    if (runs->readier[row] != STS_INTERRUPT || !sts_runs_readier_is_inferred(runs, row))
      sts_id_map_set(&counts, key, get_count(&counts, key) + 1);
  }
  for (guint32 row = 0; row < runs->table.n_rows; row++) {
    if (!sts_is_thread(runs->readier[row]))
      continue;
    guint32 kind = sts_id_map_get(&kinds, get_kind(runs, row));
    double n_on_idle = get_count(&counts, sts_id_pair(kind, STS_INTERRUPT));
    double n_expected =
        n_on_idle * (double)self->run_times[runs->readier[row]] / (double)MAX(self->idle_time, 1);
    gboolean fits = n_on_idle >= MIN_INTERRUPTS && self->idle_time > 0 &&
                    get_count(&counts, sts_id_pair(kind, runs->readier[row])) <= SLACK + MARGIN * n_expected;
    sts_id_map_set(&self->interrupted_kinds, get_kind(runs, row),
                   fits && sts_id_map_get(&self->interrupted_kinds, get_kind(runs, row)) != FALSE);
  }
}

static gboolean is_bystander(StsReadiers *self, const StsRuns *runs, guint32 row) {
  if (!self->run_times)
    measure_run_times(self);
  if (self->tallied != runs)
    tally(self, runs);
  return sts_id_map_get(&self->interrupted_kinds, get_kind(runs, row)) == TRUE;
}

typedef enum { BY_EITHER, BY_THREAD, BY_INTERRUPT } Waker;

static Waker find_usual_waker(StsWaitReason reason) {
  static const guint8 wakers[STS_N_REASONS] = {
      [STS_REASON_MUTEX] = BY_THREAD,        [STS_REASON_RW_LOCK] = BY_THREAD,
      [STS_REASON_BARRIER] = BY_THREAD,      [STS_REASON_JOIN] = BY_THREAD,
      [STS_REASON_CHILD] = BY_THREAD,        [STS_REASON_FILE_LOCK] = BY_THREAD,
      [STS_REASON_PIPE] = BY_THREAD,         [STS_REASON_KERNEL_LOCK] = BY_THREAD,
      [STS_REASON_SLEEP] = BY_INTERRUPT,     [STS_REASON_DISK] = BY_INTERRUPT,
      [STS_REASON_DISK_READ] = BY_INTERRUPT, [STS_REASON_DISK_WRITE] = BY_INTERRUPT,
      [STS_REASON_GPU] = BY_INTERRUPT,
  };

  return wakers[reason];
}

static gboolean is_named(const StsCapture *capture, StsStackId stack) {
  const StsFrame *frame = sts_stacks_top(&capture->stacks, stack);

  return !frame->unnamed && !g_str_equal(sts_capture_string(capture, frame->function), STS_UNKNOWN_FUNCTION);
}

typedef struct {
  Waker waker;
  gboolean is_certain;
} Clue;

static Clue read_stack(StsReadiers *self, StsStackId stack) {
  if (!self->boundaries)
    learn(self);
  Boundary boundary = self->boundaries[stack];

  /* The rules have found no interrupt among these names. */
  if (boundary.entry != STS_NO_STACK && is_named(self->capture, boundary.entry))
    return (Clue){BY_THREAD, TRUE};
  if (self->has_interrupt[stack])
    return (Clue){BY_INTERRUPT, TRUE};
  if (boundary.caller != STS_NO_STACK && !makes_calls(self, boundary.caller))
    return (Clue){BY_INTERRUPT};
  return (Clue){self->entries[self->capture->stacks.frame[boundary.entry]] == ENTRY_OF_CALLS &&
                        self->knows_interrupts
                    ? BY_THREAD
                    : BY_EITHER};
}

void sts_readiers_settle(StsReadiers *self, StsRuns *runs, guint32 row) {
  StsStackId stack = STS_SPARSE_GET(runs, readier_stack, row);
  Clue clue = stack != STS_NO_STACK ? read_stack(self, stack) : (Clue){BY_EITHER};
  Waker usual = find_usual_waker(runs->reason[row]);

  /* No device ends a wait for a lock, while a signal can end a sleep and a kernel thread a wait for the disk.
   */
  if (!clue.is_certain && usual != BY_EITHER)
    clue = (Clue){usual, clue.waker == usual || (clue.waker == BY_EITHER && usual == BY_THREAD)};
  if (clue.waker == BY_EITHER && sts_is_thread(runs->readier[row]) && is_bystander(self, runs, row))
    clue.waker = BY_INTERRUPT;
  if (clue.waker == BY_INTERRUPT)
    runs->readier[row] = STS_INTERRUPT;
  if (clue.is_certain && (clue.waker == BY_INTERRUPT || sts_is_thread(runs->readier[row])))
    runs->inferred[row] &= ~STS_INFERRED_READIER;
}
