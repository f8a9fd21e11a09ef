#include "sts-finding-kinds.h"

#include <glib/gi18n.h>

#include "sts-devices.h"
#include "sts-labels.h"
#include "sts-wait-labels.h"

gboolean sts_operation_is_sync(const StsCapture *capture, const StsItems *operations, guint32 row) {
  const char *call = sts_capture_string(capture, STS_SPARSE_GET(operations, detail, row));

  return strstr(call, "sync") || g_str_equal(call, "flush");
}

static char *tell_loss(const StsCapture *capture, const StsFinding *finding) {
  g_autofree char *victim = sts_label_link(capture, &finding->chain->links[0]);
  g_autofree char *time = sts_format_duration(finding->chain->time);
  g_autofree char *whole = sts_format_duration(finding->whole);

  /* Like threads add up. */
  return finding->chain->time > finding->whole
             ? g_strdup_printf(_("%s, as do its like, for %s in all"), victim, time)
             : g_strdup_printf(_("%s for %s of %s"), victim, time, whole);
}

/* The chain's last link of which more is known than that it waits. */
static const StsLink *find_culprit(const StsLinks *chain) {
  const StsLink *link = sts_links_get_last(chain);

  while (link > chain->links + 1 && !link->is_running && link->wait.kind == STS_WAIT_UNKNOWN &&
         link->function == STS_NO_STRING)
    link--;
  return link;
}

static char *tell_chain(const StsCapture *capture, const StsFinding *finding) {
  g_autofree char *loss = tell_loss(capture, finding);
  g_autofree char *culprit = sts_label_link(capture, find_culprit(finding->chain));

  if (finding->chain->n_links == 1)
    return g_steal_pointer(&loss);
  return sts_links_are_inferred(finding->chain) ? g_strdup_printf(_("%s, probably because %s"), loss, culprit)
                                                : g_strdup_printf(_("%s, while %s"), loss, culprit);
}

static char *describe_deadlock(const StsCapture *capture, const StsFinding *finding) {
  g_autofree char *first = sts_label_link(capture, &finding->chain->links[0]);
  g_autofree char *last = sts_label_link(capture, sts_links_get_last(finding->chain));

  /* The victim only waits for the cycle, and is no part of it. */
  if (finding->chain->n_links > finding->n_threads)
    return tell_chain(capture, finding);
  if (finding->n_threads == 1)
    return g_strdup_printf(_("%s, which it holds itself"), first);
  return g_strdup_printf(ngettext("%u thread waits for itself: %s, and %s",
                                  "%u threads wait for each other: %s, and %s", finding->n_threads),
                         finding->n_threads, first, last);
}

static char *describe_span_wait(const StsCapture *capture, const StsFinding *finding) {
  g_autofree char *story = tell_chain(capture, finding);

  return finding->name == finding->chain->links[0].function
             ? g_steal_pointer(&story)
             : g_strdup_printf(_("In the span %s, %s"), sts_capture_string(capture, finding->name), story);
}

static char *describe_io(const StsCapture *capture, const StsFinding *finding) {
  g_autofree char *story = tell_chain(capture, finding);
  g_autofree char *executed = sts_format_duration(finding->executed);

  return finding->executed > finding->cost / 10 && !sts_links_get_last(finding->chain)->is_running
             ? g_strdup_printf(_("%s, and the kernel works on those operations for %s"), story, executed)
             : g_steal_pointer(&story);
}

static char *describe_small_reads(const StsCapture *capture, const StsFinding *finding) {
  const StsLink *reader = &finding->chain->links[0];
  g_autofree char *place = sts_label_place(capture, reader->element.owner,
                                           sts_stacks_find_own_function(&capture->stacks, reader->stack));
  g_autofree char *time = sts_format_duration(finding->cost);

  return g_strdup_printf(_("%s spends %s in reads of under 1 KiB, at worst of %s"), place, time,
                         sts_capture_string(capture, finding->name));
}

static char *describe_crowd(const StsCapture *capture, const StsFinding *finding) {
  g_autofree char *loss = tell_loss(capture, finding);

  return g_strdup_printf(ngettext("%s, as %u threads queue for %u core",
                                  "%s, as %u threads queue for %u cores", finding->n_cores),
                         loss, finding->n_threads, finding->n_cores);
}

static char *describe_slow_spans(const StsCapture *capture, const StsFinding *finding) {
  const StsLink *link = &finding->chain->links[0];
  g_autofree char *place = sts_label_place(capture, link->element.owner, finding->name);
  g_autofree char *time = sts_format_duration(finding->worst_cost);

  if (link->function == finding->name || link->function == STS_NO_STRING)
    return g_strdup_printf(_("%s executes for up to %s more than the median"), place, time);
  g_autofree char *name = g_strdup(sts_capture_string(capture, link->function));
  /* One address of many says less than its module. */
  char *offset = strstr(name, "+0x");
  if (offset)
    *offset = '\0';
  return g_strdup_printf(
      offset ? _("%s executes for up to %s more than the median, mostly in unnamed code of %s")
             : _("%s executes for up to %s more than the median, mostly in %s"),
      place, time, name);
}

static char *tell_ends(const StsCapture *capture, const StsLinks *chain) {
  g_autofree char *first = sts_label_link(capture, &chain->links[0]);
  g_autofree char *last = sts_label_link(capture, sts_links_get_last(chain));

  if (chain->n_links == 1)
    return g_steal_pointer(&first);
  return sts_links_are_inferred(chain) ? g_strdup_printf(_("%s, probably because %s"), first, last)
                                       : g_strdup_printf(_("%s, while %s"), first, last);
}

static char *describe_delayed_spans(const StsCapture *capture, const StsFinding *finding) {
  g_autofree char *excess = sts_format_duration(finding->worst_cost);
  g_autofree char *time = sts_format_duration(finding->chain->time);
  g_autofree char *story = tell_ends(capture, finding->chain);

  return g_strdup_printf(_("%s takes up to %s more than the median. The largest part, %s in all: %s"),
                         sts_capture_string(capture, finding->name), excess, time, story);
}

static char *describe_tasks(const StsCapture *capture, const StsFinding *finding) {
  g_autofree char *length = sts_format_duration(sts_range_length(sts_element_range(capture, finding->worst)));
  g_autofree char *story = tell_ends(capture, finding->chain);

  return finding->kind == STS_FINDING_FREEZE
             ? g_strdup_printf(
                   _("The event loop is away from its wait for input for %s at a stretch, mostly as %s"),
                   length, story)
             : g_strdup_printf(_("A task takes %s, far longer than usual, mostly as %s"), length, story);
}

static const char *advise_on_lock(const StsCapture *capture, const StsFinding *finding) {
  const StsLink *last = sts_links_get_last(finding->chain);

  for (const StsLink *link = finding->chain->links; link <= last; link++) {
    const char *name = sts_capture_string(capture, sts_capture_resource(capture, link->wait.resource)->name);
    if (link->wait.kind == STS_WAIT_LOCK && (g_str_equal(name, "GIL") || g_str_equal(name, "GVL")))
      return N_(
          "Only one thread interprets at a time: move the computing to another process, or to code that lets go of the lock.");
  }
  if (sts_wait_kind_is_lock(last->wait.kind) && !last->is_running)
    return N_("The capture does not show who holds it. Record the holder too, or for longer.");
  if (last->wait.kind == STS_WAIT_DISK)
    return N_("Do the file I/O outside the lock.");
  if (last->wait.kind == STS_WAIT_CORE || last->wait.kind == STS_WAIT_QUOTA)
    return N_("The holder is kept from a core: run fewer threads, or take the lock less often.");
  return last->is_running || last->element.kind == STS_ELEMENT_THREAD
             ? NULL
             : N_("Let go of the lock before sleeping or waiting.");
}

static const char *advise_on_culprit(const StsCapture *capture, const StsFinding *finding) {
  const StsLink *last = sts_links_get_last(finding->chain);

  if (finding->chain->n_links == 1)
    return N_("The other side is not in the capture: record it too, or do other work meanwhile.");
  return last->wait.kind == STS_WAIT_TIMER ? N_("Shorten that sleep, or wake the sleeper when there is work.")
                                           : NULL;
}

static const char *advise_on_io(const StsCapture *capture, const StsFinding *finding) {
  StsElement operation = sts_element_file_operation(capture, sts_links_get_last(finding->chain)->element);
  const StsItems *items = sts_element_items(capture, operation);

  if (!items)
    return NULL;
  if (sts_operation_is_sync(capture, items, operation.row))
    return N_("Sync less often, or from a thread that nothing waits for.");
  return sts_items_direction(items, operation.row) == STS_DIRECTION_WRITE
             ? N_("Write less or in larger pieces, or from a thread that nothing waits for.")
             : N_("Read ahead of need, keep several reads in flight, or keep the data in memory.");
}

static const char *advise_on_cores(const StsCapture *capture, const StsFinding *finding) {
  return finding->other == STS_INTERRUPT
             ? N_("Move those interrupts to another core, or the thread away from them.")
             : NULL;
}

/* As the finding would that such a chain makes by itself. */
static const char *advise_on_delay(const StsCapture *capture, const StsFinding *finding) {
  const StsLink *first = &finding->chain->links[0];
  StsWaitKind kind = first->wait.kind;

  if (first->is_running || first->element.kind == STS_ELEMENT_THREAD)
    return NULL;
  StsFindingKind like = sts_wait_kind_is_lock(kind)  ? STS_FINDING_LOCK
                        : kind == STS_WAIT_COLLECTOR ? STS_FINDING_COLLECTOR
                        : kind == STS_WAIT_DISK      ? STS_FINDING_MAIN_IO
                        : kind == STS_WAIT_GPU       ? STS_FINDING_GPU
                        : kind == STS_WAIT_TIMER     ? STS_FINDING_SLEEP
                        : kind == STS_WAIT_QUOTA     ? STS_FINDING_QUOTA
                                                     : STS_FINDING_BLOCKED_SPAN;
  if (sts_links_get_last(finding->chain)->wait.kind == STS_WAIT_CORE && like == STS_FINDING_BLOCKED_SPAN)
    return N_("Raise that thread’s priority, or run less beside it.");
  const StsFindingInfo *info = &sts_finding_kinds[like];
  const char *advice = info->advise ? info->advise(capture, finding) : NULL;
  return advice ? advice : info->advice;
}

const StsFindingInfo sts_finding_kinds[STS_N_FINDING_KINDS] = {
    [STS_FINDING_DEADLOCK] =
        {{"deadlock", N_("Deadlock")},
         N_("Break the cycle: take locks in one order, and hold nothing that the other needs while waiting for it."),
         .describe = describe_deadlock},
    [STS_FINDING_LOCK] = {{"contended-lock", N_("Contended lock")},
                          N_("Move the holder’s work out of the lock, or split the lock."),
                          advise_on_lock},
    [STS_FINDING_INVERSION] = {{"priority-inversion", N_("Priority inversion")},
                               N_("Use a lock with priority inheritance, or raise the holder’s priority.")},
    [STS_FINDING_COLLECTOR] =
        {{"collector-pause", N_("Pauses for the garbage collector")},
         N_("Allocate less, ask for no collections, or choose a collector with shorter pauses.")},
    [STS_FINDING_ANSWER] = {{"slow-answer", N_("Waiting for the other end")},
                            N_("Make that work quicker, or keep it from holding up other requests."),
                            advise_on_culprit},
    [STS_FINDING_BLOCKED_SPAN] = {{"blocked-span", N_("The main thread waits for another")},
                                  N_("Start that work earlier, or go on without its result."),
                                  advise_on_culprit,
                                  describe_span_wait},
    [STS_FINDING_STARVED] = {{"starved-thread", N_("Waiting for another thread’s output")},
                             N_("Make that work quicker, or share it among more threads."),
                             advise_on_culprit},
    [STS_FINDING_IMBALANCE] = {{"uneven-work", N_("Uneven work")},
                               N_("Share the work more evenly, or hand it out in smaller pieces."),
                               advise_on_culprit},
    [STS_FINDING_CHILD] = {{"slow-child", N_("Waiting for a child process")},
                           N_("Make that step quicker, or do other work while it runs."),
                           advise_on_culprit},
    [STS_FINDING_SLEEP] = {{"sleep-in-task", N_("Sleeping in the middle of work")},
                           N_("Wait for the event itself in place of a fixed time, or shorten the sleep.")},
    [STS_FINDING_SPIN] = {{"busy-wait", N_("Spinning in place of waiting")},
                          N_("Block on a condition variable or a futex, which leaves the core to others.")},
    [STS_FINDING_MAIN_IO] = {{"main-thread-io", N_("File I/O blocks the main thread")},
                             N_("Hand the I/O to another thread."),
                             advise_on_io,
                             describe_io},
    [STS_FINDING_DISK] = {{"disk-wait", N_("Waiting for the disk")},
                          N_("Do less I/O, or keep more of it in flight."),
                          advise_on_io,
                          describe_io},
    [STS_FINDING_PAGE_FAULTS] = {{"page-faults", N_("Page faults wait for the disk")},
                                 N_("Bring the pages in early: MAP_POPULATE, madvise(), or another thread."),
                                 .describe = describe_io},
    [STS_FINDING_SMALL_READS] = {{"small-reads", N_("Many small reads")},
                                 N_("Read through a buffer, or map the file."),
                                 .describe = describe_small_reads},
    [STS_FINDING_SYNCS] = {{"frequent-syncs", N_("Frequent syncs")},
                           N_("Sync once for a batch of writes."),
                           .describe = describe_io},
    [STS_FINDING_QUOTA] = {{"cpu-quota", N_("Throttled by a CPU quota")},
                           N_("Raise the cgroup’s quota, or run fewer threads at once in it.")},
    [STS_FINDING_CORES_TAKEN] = {{"cores-taken", N_("Something else takes the cores")},
                                 N_("Stop that process, lower its priority, or keep it to other cores."),
                                 advise_on_cores},
    [STS_FINDING_TOO_MANY_THREADS] = {{"too-many-threads", N_("More runnable threads than cores")},
                                      N_("Size the pools to the cores, and check the threads’ affinity."),
                                      .describe = describe_crowd},
    [STS_FINDING_GPU] = {{"gpu-wait", N_("Waiting for the GPU")},
                         N_("Keep more work in flight before waiting, or give the GPU less to do.")},
    [STS_FINDING_SLOW_SPANS] = {{"slow-execution", N_("Slow spans that mostly execute")},
                                N_("This is no stall: see the span’s samples in the Call Tree."),
                                .describe = describe_slow_spans},
    [STS_FINDING_DELAYED_SPANS] = {{"slow-span", N_("Unusually slow spans")},
                                   N_("Do less in that span; Why shows the rest of its time."),
                                   advise_on_delay,
                                   describe_delayed_spans},
    [STS_FINDING_FREEZE] = {{"freeze", N_("The user interface freezes")},
                            N_("Move that work to another thread, or do it in pieces between events."),
                            advise_on_delay,
                            describe_tasks},
    [STS_FINDING_SLOW_TASKS] =
        {{"slow-task", N_("Slow tasks")},
         N_("Make that work quicker, or spread it out; Outliers sets it against the usual tasks."),
         advise_on_delay,
         describe_tasks},
};

/* Of the time that the victim's thread is stalled in the chain's stack. */
static double find_estimated_percent(const StsCapture *capture, const StsLinks *chain) {
  if (!chain || chain->n_links == 0 || chain->links[0].element.kind != STS_ELEMENT_STALL)
    return 0;
  const StsThread *thread = sts_capture_thread(capture, chain->links[0].element.owner);
  const StsRuns *runs = &thread->runs;
  StsTime whole = 0, borrowed = 0;

  for (guint32 row = 0; runs->stack && runs->inferred && row < runs->table.n_rows; row++) {
    StsTime length =
        runs->stack[row] == chain->links[0].stack ? sts_range_length(sts_thread_stall(thread, row)) : 0;
    whole += length;
    borrowed += runs->inferred[row] & STS_INFERRED_STACK ? length : 0;
  }
  return sts_percent(borrowed, whole);
}

char *sts_finding_describe(const StsCapture *capture, const StsFinding *finding) {
  const StsFindingInfo *kind = &sts_finding_kinds[finding->kind];
  g_autofree char *text = (kind->describe ? kind->describe : tell_chain)(capture, finding);
  double estimated = find_estimated_percent(capture, finding->chain);

  if (estimated < 1)
    return sts_label_text(text);
  g_autofree char *share = sts_label_percent(estimated);
  g_autofree char *whole = g_strdup_printf(_("%s (stacks estimated for %s of that time)"), text, share);
  return sts_label_text(whole);
}

const char *sts_finding_get_next_step(const StsCapture *capture, const StsFinding *finding) {
  const StsFindingInfo *kind = &sts_finding_kinds[finding->kind];
  const char *advice = kind->advise ? kind->advise(capture, finding) : NULL;

  return _(advice ? advice : kind->advice);
}
