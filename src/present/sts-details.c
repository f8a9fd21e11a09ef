#include "sts-details.h"

#include <glib/gi18n.h>

#include "sts-advice.h"
#include "sts-devices.h"
#include "sts-labels.h"
#include "sts-wait-details.h"

/* Of arguments, and of flows. */
enum { MAX_LISTED = 100 };

typedef struct {
  const StsCapture *capture;
  guint32 target;
  StsDetails *details;
  StsCard *card; /* the last one */
} Writer;

/* This and the two below take @value. */
static void add_card(Writer *self, const char *title, char *value, StsElement link, gboolean expanded) {
  self->card = sts_cards_add(self->details->cards, title, value, link, expanded);
}

static void add_link(Writer *self, const char *label, char *value, StsElement link) {
  sts_card_add(self->card, label, value, link);
}

static void add(Writer *self, const char *label, char *value) {
  add_link(self, label, value, STS_NO_ELEMENT);
}

static void add_term(Writer *self, const char *label, const StsTerm *term) {
  add(self, label, g_strdup(sts_term_label(term)));
}

static void add_string(Writer *self, const char *label, StsStringId string) {
  if (string != STS_NO_STRING)
    add(self, label, sts_label_text(sts_capture_string(self->capture, string)));
}

static char *not_recorded(void) {
  return g_strdup(_("Not recorded"));
}

static void add_process_if_foreign(Writer *self, StsThreadId id) {
  if (!sts_thread_is_foreign(self->capture, self->target, id))
    return;
  guint32 process = sts_capture_thread(self->capture, id)->process;
  add(self, _("Process"),
      process == STS_NO_PROCESS ? not_recorded() : sts_label_process(self->capture, process));
}

static void add_thread(Writer *self, const char *label, StsThreadId id) {
  add_link(self, label, sts_label_thread(self->capture, id), sts_element_for_thread(id));
  add_process_if_foreign(self, id);
}

static void add_duration(Writer *self, StsRange range, gboolean open) {
  g_autofree char *duration = sts_format_duration(sts_range_length(range));

  add(self, _("Duration"),
      open ? g_strdup_printf(_("At least %s (no end recorded)"), duration) : g_strdup(duration));
}

static void add_priority(Writer *self, gint16 priority) {
  add(self, _("Priority"), priority == STS_NO_PRIORITY ? not_recorded() : g_strdup_printf("%d", priority));
}

static void set_stack(Writer *self, StsStackId stack) {
  self->card->stack = stack;
  if (stack == STS_NO_STACK)
    self->card->missing_stack = sts_advise(self->capture, STS_LACK_STACK);
}

static const StsRuns *runs_of(const Writer *self, StsElement element) {
  return &sts_capture_thread(self->capture, element.owner)->runs;
}

static const StsCpuSlices *slices_of(const Writer *self, StsElement context_switch) {
  return &sts_capture_core(self->capture, context_switch.owner)->slices;
}

/* "426.500 ms · Core 0". */
static char *label_switch(const Writer *self, StsElement context_switch, StsTime time) {
  g_autofree char *when = sts_label_time(self->capture, time);

  if (context_switch.kind == STS_ELEMENT_NONE)
    return g_steal_pointer(&when);
  return g_strdup_printf(_("%s · Core %u"), when, context_switch.owner);
}

static void add_stack_doubt(Writer *self, const StsRuns *runs, guint32 row, StsInferences borrows) {
  if (STS_SPARSE_GET(runs, inferred, row) & borrows)
    add(self, _("Doubt"),
        g_strdup(_("The stack is that of a like wait, as there were too many to take each")));
}

/* Why the run before @element ended, and where. */
static void add_wait(Writer *self, StsElement element) {
  const StsRuns *runs = runs_of(self, element);

  add_term(self, _("Wait reason"), &sts_wait_reasons[runs->reason[element.row]]);
  add_stack_doubt(self, runs, element.row, STS_INFERRED_STACK);
  set_stack(self, STS_SPARSE_GET(runs, stack, element.row));
}

static void describe_preemption(Writer *self, StsElement stall) {
  StsElement out = sts_element_switch_out(self->capture, stall.owner, stall.row);

  add_card(self, _("Readied by"), g_strdup(_("Nobody: it stayed runnable")), STS_NO_ELEMENT, TRUE);
  if (out.kind == STS_ELEMENT_NONE)
    return;
  StsThreadId next = slices_of(self, out)->thread[out.row];
  add_link(self, _("Core taken by"), sts_label_thread(self->capture, next),
           sts_is_thread(next) ? (StsElement){STS_ELEMENT_RUN, next, slices_of(self, out)->run[out.row]}
                               : STS_NO_ELEMENT);
  add_process_if_foreign(self, next);
}

static void describe_readier(Writer *self, StsElement stall) {
  const StsThread *thread = sts_capture_thread(self->capture, stall.owner);
  const StsRuns *runs = &thread->runs;
  StsThreadId readier = runs->readier[stall.row];
  StsRange range = sts_thread_stall(thread, stall.row);

  if (runs->state[stall.row] == STS_STATE_RUNNABLE) {
    describe_preemption(self, stall);
  } else if (readier == STS_NO_THREAD) {
    gboolean still_waits = sts_thread_stall_is_open(thread, stall.row);
    add_card(self, _("Readied by"), still_waits ? g_strdup(_("Nobody yet")) : not_recorded(), STS_NO_ELEMENT,
             TRUE);
    if (!still_waits || self->capture->counts.wakeups == 0)
      self->card->missing_stack = sts_advise(self->capture, STS_LACK_WAKEUPS);
  } else {
    add_card(self, _("Readied by"), sts_label_readier(self->capture, runs, stall.row),
             sts_element_readier(self->capture, stall), TRUE);
    add_process_if_foreign(self, readier);
    if (sts_runs_readier_is_inferred(runs, stall.row))
      add(self, _("Doubt"),
          g_strdup(_("The capture does not tell an interrupt from the thread that it interrupted")));
    add(self, _("Readied Time"), sts_label_time(self->capture, runs->readied[stall.row]));
    add(self, _("Ready for"),
        sts_format_duration(range.end - sts_thread_ready_from(thread, stall.row, range)));
    add(self, _("Adjust Info"), sts_label_adjustment(runs, stall.row));
    add_stack_doubt(self, runs, stall.row, STS_INFERRED_READIER_STACK);
    self->card->stack_is_borrowed = readier == STS_INTERRUPT;
    set_stack(self, STS_SPARSE_GET(runs, readier_stack, stall.row));
  }
}

static void describe_stall(Writer *self, StsElement stall) {
  const StsThread *thread = sts_capture_thread(self->capture, stall.owner);
  StsRange range = sts_thread_stall(thread, stall.row);
  gboolean open = sts_thread_stall_is_open(thread, stall.row);
  StsElement out = sts_element_switch_out(self->capture, stall.owner, stall.row);
  StsElement in = sts_element_switch_in(self->capture, stall.owner, stall.row + 1);
  StsElement operation = sts_element_file_operation(self->capture, stall);

  self->details->category = thread->runs.category[stall.row];
  add_thread(self, _("Thread"), stall.owner);
  add_duration(self, range, open);
  add_term(self, _("Category"), &sts_categories[thread->runs.category[stall.row]]);
  if (operation.kind == STS_ELEMENT_FILE_OPERATION)
    add_link(self, _("File"),
             sts_label_text(sts_capture_string(self->capture, thread->file_operations.name[operation.row])),
             operation);
  sts_describe_wait(self->capture, stall, self->details->cards);

  add_card(self, _("Switched Out"), label_switch(self, out, range.start), out, TRUE);
  add_wait(self, stall);
  add(self, _("State"), g_strdup(sts_label_state(self->capture, thread->runs.state[stall.row])));

  if (open) {
    add_card(self, _("Switched In"), not_recorded(), STS_NO_ELEMENT, FALSE);
  } else {
    add_card(self, _("Switched In"), label_switch(self, in, range.end), in, FALSE);
    add_wait(self, stall);
    if (in.kind != STS_ELEMENT_NONE)
      add_thread(self, _("Core taken from"), slices_of(self, in)->thread[in.row - 1]);
  }
  describe_readier(self, stall);
}

static void describe_side(Writer *self, StsElement context_switch, StsSide side) {
  const StsCpuSlices *slices = slices_of(self, context_switch);
  StsElement element = sts_switch_get_side(self->capture, context_switch, side);
  gboolean is_from = side == STS_SIDE_FROM;

  add_card(self, is_from ? _("From") : _("To"), sts_label_thread(self->capture, element.owner),
           sts_element_for_thread(element.owner), TRUE);
  if (!sts_is_thread(element.owner))
    return;
  add_process_if_foreign(self, element.owner);
  add_priority(self, (is_from ? slices->from_priority : slices->to_priority)[context_switch.row]);
  if (element.kind == STS_ELEMENT_STALL)
    add_link(self, is_from ? _("Then stalled for") : _("Had stalled for"),
             sts_format_duration(sts_range_length(sts_element_range(self->capture, element))), element);
  if (element.kind != STS_ELEMENT_THREAD)
    add_wait(self, element);
}

static void describe_switch(Writer *self, StsElement context_switch) {
  StsElement stall = sts_element_ended_stall(self->capture, context_switch);

  add(self, _("Time"),
      sts_label_time(self->capture, slices_of(self, context_switch)->time[context_switch.row]));
  add(self, _("Core"), g_strdup_printf("%u", context_switch.owner));
  describe_side(self, context_switch, STS_SIDE_FROM);
  describe_side(self, context_switch, STS_SIDE_TO);
  if (stall.kind != STS_ELEMENT_NONE)
    describe_readier(self, stall);
}

static void add_stall_link(Writer *self, const char *label, StsElement stall) {
  add_link(self, label, sts_label_stall(self->capture, stall), stall);
}

static void describe_run(Writer *self, StsElement run, StsTime time) {
  const StsThread *thread = sts_capture_thread(self->capture, run.owner);
  StsRange range = sts_thread_run(thread, run.row);
  StsElement before = sts_element_readied_stall(self->capture, run);
  StsElement sample = sts_element_nearest_sample(self->capture, run, time);
  guint core = thread->runs.core[run.row];

  self->details->category = STS_CATEGORY_EXECUTION;
  add_thread(self, _("Thread"), run.owner);
  add(self, _("Core"), core == STS_NO_CORE ? not_recorded() : g_strdup_printf("%u", core));
  add_link(self, _("Start"), sts_label_time(self->capture, range.start),
           sts_element_switch_in(self->capture, run.owner, run.row));
  add_duration(self, range, !(thread->runs.flags[run.row] & STS_RUN_SWITCHED_OUT));
  if (before.kind != STS_ELEMENT_NONE)
    add_stall_link(self, _("Stall before"), before);
  if (sts_thread_has_stall(thread, run.row))
    add_stall_link(self, _("Stall after"), (StsElement){STS_ELEMENT_STALL, run.owner, run.row});
  sts_describe_busy_waits(self->capture, run, self->card);

  if (sample.kind == STS_ELEMENT_NONE) {
    add_card(self, _("Nearest Sample"), g_strdup(_("None in this run")), STS_NO_ELEMENT, TRUE);
    if (self->capture->counts.samples == 0)
      self->card->missing_stack = sts_advise(self->capture, STS_LACK_SAMPLES);
  } else {
    add_card(self, _("Nearest Sample"),
             sts_label_time(self->capture, self->capture->samples.time[sample.row]), sample, TRUE);
    set_stack(self, self->capture->samples.stack[sample.row]);
  }
}

static void describe_thread(Writer *self, StsThreadId id) {
  const StsThread *thread = sts_capture_thread(self->capture, id);
  StsTimeSums sums = sts_thread_sum(thread, STS_ALL_TIME);
  StsTime unknown = sts_range_length(thread->lifetime) - sums.execution - sts_time_sums_stalled(&sums);

  add(self, _("Thread"), sts_label_thread(self->capture, id));
  if (thread->process != STS_NO_PROCESS)
    add(self, _("Process"), sts_label_process(self->capture, thread->process));
  if (thread->inner_tid > 0)
    add(self, _("In its container"),
        g_strdup_printf(_("Thread %d of process %d"), thread->inner_tid, thread->inner_pid));
  if (thread->cgroup != STS_NO_STRING)
    add(self, _("Cgroup"), sts_label_text(sts_capture_string(self->capture, thread->cgroup)));
  add_term(self, _("Kind"), &sts_thread_kinds[thread->kind]);
  add(self, _("Start function"),
      thread->start_function ? sts_label_text(sts_capture_string(self->capture, thread->start_function))
                             : not_recorded());
  add(self, _("Lifetime"), sts_label_range(self->capture, thread->lifetime));
  if (!sts_capture_has_scheduling(self->capture))
    return;
  add_card(self, _("Whole Lifetime"), sts_format_duration(sts_range_length(thread->lifetime)), STS_NO_ELEMENT,
           TRUE);
  add(self, _("Execution"), sts_format_duration(sums.execution));
  for (StsCategory category = 0; category < STS_N_CATEGORIES; category++)
    if (sts_time_sums_of(&sums, category) > 0)
      add(self, sts_term_label(&sts_categories[category]),
          sts_format_duration(sts_time_sums_of(&sums, category)));
  if (unknown > 0)
    add(self, _("Unknown"), sts_format_duration(unknown));
}

static void describe_stalls_within(Writer *self, const StsThread *thread, StsRange range) {
  guint32 first = sts_times_search(thread->runs.start, 0, thread->runs.table.n_rows, range.start + 1);
  guint32 end = sts_times_search(thread->runs.end, 0, thread->runs.table.n_rows, range.end), count = 0;

  if (first > 0 && sts_range_meets(range, sts_thread_stall(thread, first - 1)))
    first--;
  for (guint32 row = first; row < end; row++)
    count += sts_thread_has_stall(thread, row);
  add_card(self, _("Stalls"), g_strdup_printf("%u", count), STS_NO_ELEMENT, TRUE);
  self->card->thread = thread->channel.index;
  self->card->first_stall = first;
  self->card->end_stall = MAX(first, end);
}

static void describe_span(Writer *self, StsElement span, const StsThread *thread) {
  const StsItems *items = sts_element_items(self->capture, span);
  StsRange range = sts_items_range(items, span.row);
  StsTime execution, stalled;
  gboolean recorded = sts_element_split_time(self->capture, span, &execution, &stalled);

  add_duration(self, range, items->flags[span.row] & STS_ITEM_OPEN);
  add(self, _("Execution"), recorded ? sts_format_duration(execution) : not_recorded());
  add(self, _("Stalled"), recorded ? sts_format_duration(stalled) : not_recorded());
  if (recorded && execution + stalled < sts_range_length(range))
    add(self, _("Unknown"), sts_format_duration(sts_range_length(range) - execution - stalled));
  if (sts_capture_has_scheduling(self->capture))
    describe_stalls_within(self, thread, range);
}

static void describe_task(Writer *self, StsElement task) {
  const StsThread *thread = sts_capture_thread(self->capture, task.owner);

  add_string(self, _("Function"), thread->tasks.name[task.row]);
  add_string(self, _("Loop"), STS_SPARSE_GET(&thread->tasks, detail, task.row));
  add_thread(self, _("Thread"), task.owner);
  add(self, _("Start"), sts_label_time(self->capture, thread->tasks.start[task.row]));
  describe_span(self, task, thread);
}

static void describe_marker(Writer *self, StsElement marker) {
  const StsTrack *track = sts_capture_track(self->capture, marker.owner);
  StsItemFlags flags = track->items.flags[marker.row];

  if (flags & STS_ITEM_INSTANT)
    self->details->title = flags & STS_ITEM_FLAG ? _("Marker Flag") : _("Marker Message");
  add_string(self, flags & STS_ITEM_MESSAGE ? _("Text") : _("Name"), track->items.name[marker.row]);
  add_thread(self, _("Thread"), track->thread);
  add(self, flags & STS_ITEM_INSTANT ? _("Time") : _("Start"),
      sts_label_time(self->capture, track->items.start[marker.row]));
  if (!(flags & STS_ITEM_INSTANT))
    describe_span(self, marker, sts_capture_thread(self->capture, track->thread));
}

static void describe_requests(Writer *self, StsElement operation) {
  g_autoptr(GArray) requests = sts_element_disk_requests(self->capture, operation);

  if (requests->len > 0)
    add_card(self, _("Disk Requests"), g_strdup_printf("%u", requests->len), STS_NO_ELEMENT, TRUE);
  for (guint i = 0; i < MIN(requests->len, MAX_LISTED); i++) {
    StsElement request = g_array_index(requests, StsElement, i);
    StsRange range = sts_element_range(self->capture, request);
    g_autofree char *time = sts_label_time(self->capture, range.start);

    add_link(self, time, sts_format_duration(sts_range_length(range)), request);
  }
}

static void link_operation(Writer *self, StsElement request) {
  StsElement operation = sts_element_file_operation(self->capture, request);

  if (operation.kind != STS_ELEMENT_NONE)
    add_link(self, _("File operation"),
             sts_format_duration(sts_range_length(sts_element_range(self->capture, operation))), operation);
}

static void describe_transfer(Writer *self, StsElement element) {
  const StsItems *items = sts_element_items(self->capture, element);
  StsItemFlags flags = items->flags[element.row];
  StsThreadId issuer = sts_element_thread(self->capture, element);
  gboolean is_gpu = element.kind == STS_ELEMENT_GPU_PACKET,
           is_file = element.kind == STS_ELEMENT_FILE_OPERATION;

  if (!is_file)
    add(self, is_gpu ? _("Engine") : _("Device"),
        sts_label_text(sts_capture_track(self->capture, element.owner)->channel.name));
  add_string(self, is_gpu ? _("Name") : _("Path"), items->name[element.row]);
  if (!is_gpu) {
    add_term(self, _("Direction"), &sts_directions[sts_items_direction(items, element.row)]);
    add(self, _("Bytes"),
        flags & STS_ITEM_HAS_BYTES ? sts_label_bytes(STS_SPARSE_GET(items, bytes, element.row))
                                   : not_recorded());
  }
  if (is_file)
    add_string(self, _("Call"), STS_SPARSE_GET(items, detail, element.row));
  add(self, _("Start"), sts_label_time(self->capture, items->start[element.row]));
  add_duration(self, sts_items_range(items, element.row), flags & STS_ITEM_OPEN);
  if (!is_file)
    add(self, _("Time queued"),
        flags & STS_ITEM_HAS_QUEUED ? sts_format_duration(STS_SPARSE_GET(items, queued, element.row))
                                    : not_recorded());
  if (issuer == STS_NO_THREAD)
    add(self, _("Issued by"), not_recorded());
  else
    add_thread(self, _("Issued by"), issuer);
  if (is_file)
    describe_requests(self, element);
  else if (!is_gpu)
    link_operation(self, element);
  if (is_file && sts_capture_has_scheduling(self->capture))
    describe_stalls_within(self, sts_capture_thread(self->capture, issuer),
                           sts_items_range(items, element.row));
}

static void describe_flows(Writer *self, const char *title, StsFlowRows flows, const StsFlowEnd *other_ends) {
  if (flows.n_rows > 0)
    add_card(self, title, g_strdup_printf("%u", flows.n_rows), STS_NO_ELEMENT, TRUE);
  for (guint32 i = 0; i < MIN(flows.n_rows, MAX_LISTED); i++) {
    StsFlowEnd end = other_ends[flows.rows[i]];
    StsElement other = sts_element_for_flow_end(self->capture, end);
    g_autofree char *time = sts_label_time(self->capture, end.time);
    const char *name =
        sts_capture_string(self->capture, sts_element_items(self->capture, other)->name[other.row]);

    add_link(self, time, sts_label_text(*name ? name : _("Unnamed")), other);
  }
}

static void describe_arguments_and_flows(Writer *self, StsElement element) {
  g_autoptr(GArray) arguments = sts_element_arguments(self->capture, element);

  if (arguments->len > 0)
    add_card(self, _("Arguments"), g_strdup_printf("%u", arguments->len), STS_NO_ELEMENT, TRUE);
  for (guint i = 0; i < MIN(arguments->len, MAX_LISTED); i++)
    add(self, g_array_index(arguments, StsArgument, i).name,
        sts_label_text(g_array_index(arguments, StsArgument, i).value));
  if (arguments->len > MAX_LISTED)
    add(self, _("Not shown"), g_strdup_printf("%u", arguments->len - MAX_LISTED));
  describe_flows(self, _("Flows In"), sts_element_flows_to(self->capture, element),
                 self->capture->flows.from);
  describe_flows(self, _("Flows Out"), sts_element_flows_from(self->capture, element),
                 self->capture->flows.to);
}

static void describe_counter_value(Writer *self, StsElement element) {
  const StsTrack *track = sts_capture_track(self->capture, element.owner);

  add_string(self, _("Name"), track->series);
  add(self, _("Value"), g_strdup_printf("%.15g", track->counter.value[element.row]));
  add(self, _("Time"), sts_label_time(self->capture, track->counter.time[element.row]));
  add_thread(self, _("Thread"), track->thread);
}

static void describe_sample(Writer *self, guint32 row) {
  const StsSamples *samples = &self->capture->samples;

  add_thread(self, _("Thread"), samples->thread[row]);
  add(self, _("Time"), sts_label_time(self->capture, samples->time[row]));
  if (samples->core[row] != STS_NO_CORE)
    add(self, _("Core"), g_strdup_printf("%u", samples->core[row]));
  add_card(self, _("Call Stack"), g_strdup(""), STS_NO_ELEMENT, TRUE);
  set_stack(self, samples->stack[row]);
}

StsDetails *sts_details_new(const StsCapture *capture, guint32 target, StsElement element, StsTime time) {
  g_return_val_if_fail(element.kind != STS_ELEMENT_NONE, NULL);

  StsDetails *details = g_new(StsDetails, 1);
  Writer writer = {capture, target, details};

  *details = (StsDetails){_(sts_element_kinds[element.kind].title), -1, sts_cards_new()};
  add_card(&writer, NULL, NULL, STS_NO_ELEMENT, TRUE);
  switch (element.kind) {
  case STS_ELEMENT_THREAD:
    describe_thread(&writer, element.owner);
    break;
  case STS_ELEMENT_RUN:
    describe_run(&writer, element, time);
    break;
  case STS_ELEMENT_STALL:
    describe_stall(&writer, element);
    break;
  case STS_ELEMENT_SWITCH:
    describe_switch(&writer, element);
    break;
  case STS_ELEMENT_MARKER:
    describe_marker(&writer, element);
    break;
  case STS_ELEMENT_TASK:
    describe_task(&writer, element);
    break;
  case STS_ELEMENT_COUNTER_VALUE:
    describe_counter_value(&writer, element);
    break;
  case STS_ELEMENT_SAMPLE:
    describe_sample(&writer, element.row);
    break;
  case STS_ELEMENT_FILE_OPERATION:
  case STS_ELEMENT_DISK_REQUEST:
  case STS_ELEMENT_GPU_PACKET:
    describe_transfer(&writer, element);
    break;
  case STS_ELEMENT_NONE:
  case STS_N_ELEMENT_KINDS:
    g_assert_not_reached();
  }
  if (sts_element_kinds[element.kind].has_flows)
    describe_arguments_and_flows(&writer, element);
  return details;
}

void sts_details_free(StsDetails *self) {
  g_array_unref(self->cards);
  g_free(self);
}
