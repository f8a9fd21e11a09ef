#include "sts-classify.h"

/* What a stack says of its thread's start function. */
typedef struct {
  StsStackId node;          /* the outermost frame that is not start-up; STS_NO_STACK while there is none */
  gboolean whole;           /* start-up frames lie outside it, so the stack was not cut short */
  gboolean is_plumbing;     /* the node is the C library's or the kernel's, as when a thread begins or ends */
  gboolean under_c_library; /* its innermost frame is one of the C library's that has no name */
} Start;

static gboolean is_unnamed(const StsCapture *capture, const StsFrame *frame) {
  return frame->unnamed || g_str_equal(sts_capture_string(capture, frame->function), STS_UNKNOWN_FUNCTION);
}

static gboolean is_in_c_library(const StsCapture *capture, const StsRules *rules, const StsFrame *frame) {
  return sts_patterns_match_module(rules->c_libraries, sts_capture_string(capture, frame->module)) !=
         STS_NO_RULE;
}

static Start *find_starts(const StsCapture *capture, const StsRules *rules) {
  const StsStacks *stacks = &capture->stacks;
  Start *starts = g_new0(Start, stacks->table.n_rows);

  for (StsStackId stack = 1; stack < stacks->table.n_rows; stack++) {
    starts[stack] = starts[stacks->parent[stack]];
    if (starts[stack].node != STS_NO_STACK)
      continue;
    Start *start = &starts[stack];
    const StsFrame *frame = sts_stacks_top(stacks, stack);
    gboolean unnamed = is_unnamed(capture, frame), in_c_library = is_in_c_library(capture, rules, frame);

    /* A stripped C or C++ library does not name its start-up functions, but it calls other code from little
     * else. */
    start->whole |= start->under_c_library && !in_c_library && frame->origin != STS_FRAME_KERNEL;
    start->under_c_library = unnamed && in_c_library;
    if (sts_patterns_match_function(rules->startup_functions, sts_capture_string(capture, frame->function)) !=
        STS_NO_RULE)
      start->whole = TRUE;
    else if (!start->under_c_library && (start->whole || !unnamed))
      start->node = stack;
    start->is_plumbing = in_c_library || frame->origin == STS_FRAME_KERNEL;
  }
  return starts;
}

/* A thread that execs has had several start functions, and unwinders give up early, so the latest
 * whole stack decides, unless it shows only the thread's way out. Failing that, the latest that at least
 * reaches the program. */
typedef struct {
  const StsCapture *capture;
  const Start *starts;
  Start best;
  StsTime time;
} Election;

static int rank(Start start) {
  return !start.whole ? 0 : start.is_plumbing ? 1 : 2;
}

static void consider(Election *election, StsStackId stack, StsTime time) {
  Start start = election->starts[stack];

  /* A sample without a call chain has one frame. */
  if (start.node == STS_NO_STACK || election->capture->stacks.parent[stack] == STS_NO_STACK)
    return;
  if (!start.whole && sts_stacks_top(&election->capture->stacks, start.node)->origin != STS_FRAME_PROGRAM)
    return;
  if (rank(start) > rank(election->best) || (rank(start) == rank(election->best) && time >= election->time)) {
    election->best = start;
    election->time = time;
  }
}

static Start elect_start(const StsCapture *capture, const StsThread *thread, const Start *starts) {
  Election election = {.capture = capture, .starts = starts};

  for (guint32 row = 0; thread->runs.stack && row < thread->runs.table.n_rows; row++)
    consider(&election, thread->runs.stack[row], thread->runs.end[row]);
  for (guint32 i = 0; i < thread->samples.table.n_rows; i++) {
    guint32 row = thread->samples.row[i];
    consider(&election, capture->samples.stack[row], capture->samples.time[row]);
  }
  return election.best;
}

/* A new thread of any kind first runs ret_from_fork, but only kernel threads stay under kthread. */
static gboolean runs_under_kthread(const StsCapture *capture, StsStackId node) {
  for (; node != STS_NO_STACK; node = capture->stacks.parent[node])
    if (g_str_has_prefix(sts_capture_string(capture, sts_stacks_top(&capture->stacks, node)->function),
                         "kthread"))
      return TRUE;
  return FALSE;
}

static void classify_thread(const StsCapture *capture, const StsRules *rules, StsThread *thread,
                            Start start) {
  const StsFrame *frame = sts_stacks_top(&capture->stacks, start.node);
  const char *function = sts_capture_string(capture, frame->function);
  gboolean in_kernel = frame->origin == STS_FRAME_KERNEL;
  gboolean is_kernel_thread = in_kernel && runs_under_kthread(capture, start.node);

  /* A stripped program's goes by its module and offset. */
  if (!g_str_equal(function, STS_UNKNOWN_FUNCTION) && in_kernel == is_kernel_thread)
    thread->start_function = frame->function;

  guint8 rule = sts_patterns_match(rules->kind_names, thread->channel.name);
  rule = MIN(rule, sts_patterns_match_function(rules->kind_functions, function));
  if (start.whole)
    rule = MIN(rule, sts_patterns_match(rules->kind_modules, sts_capture_string(capture, frame->module)));
  StsThreadKind kind =
      rule == STS_NO_RULE ? STS_KIND_WORKER : g_array_index(rules->kinds, StsThreadKind, rule);

  if (is_kernel_thread || kind == STS_KIND_KERNEL || thread->kind == STS_KIND_KERNEL)
    thread->kind = STS_KIND_KERNEL;
  else
    thread->kind = thread->tid == thread->pid ? STS_KIND_MAIN : kind;
}

typedef struct {
  const StsCapture *capture;
  const Start *starts;
} Electorate;

static void classify_by_election(gpointer thread, gpointer data) {
  const Electorate *self = data;

  classify_thread(self->capture, sts_rules_get(), thread, elect_start(self->capture, thread, self->starts));
}

void sts_classify_threads(StsCapture *capture) {
  g_autofree Start *starts = find_starts(capture, sts_rules_get());

  sts_capture_spread(capture, capture->threads, classify_by_election, &(Electorate){capture, starts});
}

static StsThreadKind match_frame(const StsCapture *capture, const StsRules *rules, guint8 rule_by_name,
                                 StsStackId node) {
  const StsFrame *frame = sts_stacks_top(&capture->stacks, node);
  guint8 by_function =
      sts_patterns_match_function(rules->kind_functions, sts_capture_string(capture, frame->function));
  guint8 by_module =
      sts_patterns_match_module(rules->kind_modules, sts_capture_string(capture, frame->module));
  guint8 rule = MIN(rule_by_name, MIN(by_function, by_module));

  return rule == STS_NO_RULE ? STS_KIND_WORKER : g_array_index(rules->kinds, StsThreadKind, rule);
}

static void classify_started_thread(const StsCapture *capture, const StsRules *rules, StsThread *thread,
                                    StsStackId given, Start elected) {
  const char *module = sts_capture_string(capture, sts_stacks_top(&capture->stacks, given)->module);
  StsStackId work = elected.whole && !elected.is_plumbing ? elected.node : STS_NO_STACK;
  /* Every thread of _beginthreadex() or std::thread starts at the same place in the C runtime. */
  gboolean is_wrapped = work && sts_patterns_match_module(rules->thread_wrappers, module) != STS_NO_RULE;
  StsStackId start = is_wrapped ? work : given;
  gboolean has_own_name = thread->process == STS_NO_PROCESS ||
                          thread->channel.name != sts_capture_process(capture, thread->process)->name;

  thread->start_function = sts_stacks_top(&capture->stacks, start)->function;
  if (thread->kind != STS_KIND_WORKER)
    return;
  guint8 by_name = has_own_name ? sts_patterns_match(rules->kind_names, thread->channel.name) : STS_NO_RULE;
  StsThreadKind kind = match_frame(capture, rules, by_name, start);

  /* RPC has no threads of its own; it has the pool's call it. */
  if (kind == STS_KIND_THREAD_POOL && work && match_frame(capture, rules, STS_NO_RULE, work) == STS_KIND_RPC)
    kind = STS_KIND_RPC;
  /* The capture has told which threads are these. */
  if (kind != STS_KIND_MAIN && kind != STS_KIND_KERNEL)
    thread->kind = kind;
}

void sts_classify_started_threads(StsCapture *capture, const StsStackId *given) {
  const StsRules *rules = sts_rules_get();
  g_autofree Start *starts = find_starts(capture, rules);

  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    StsThread *thread = sts_capture_thread(capture, id);
    classify_started_thread(capture, rules, thread, given[id], elect_start(capture, thread, starts));
  }
}
