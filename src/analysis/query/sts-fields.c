#include "sts-fields.h"

#include <glib/gi18n.h>

#include "sts-item-fields.h"
#include "sts-labels.h"
#include "sts-wait-fields.h"

/* Fields of an element's thread. */

static const StsThread *thread_of(const StsSelection *selection, StsElement element) {
  StsThreadId id = sts_element_thread(selection->capture, element);

  return sts_is_thread(id) ? sts_capture_thread(selection->capture, id) : NULL;
}

static StsValue get_thread(const StsSelection *selection, StsElement element) {
  StsThreadId id = sts_element_thread(selection->capture, element);

  return sts_value_if(id != STS_NO_THREAD, STS_VALUE_THREAD, id);
}

static StsValue get_tid(const StsSelection *selection, StsElement element) {
  return sts_value_tid(selection->capture, sts_element_thread(selection->capture, element));
}

static StsValue get_thread_name(const StsSelection *selection, StsElement element) {
  const StsThread *thread = thread_of(selection, element);

  if (thread)
    return sts_value_text(thread->channel.name);
  return sts_value_text(sts_element_thread(selection->capture, element) == STS_IDLE ? "idle" : "");
}

static StsValue get_pid(const StsSelection *selection, StsElement element) {
  const StsThread *thread = thread_of(selection, element);

  return thread && thread->pid != STS_NO_PID ? sts_value(STS_VALUE_ID, thread->pid) : STS_NULL_VALUE;
}

static StsValue get_process(const StsSelection *selection, StsElement element) {
  const StsThread *thread = thread_of(selection, element);

  return thread && thread->process != STS_NO_PROCESS ? sts_value(STS_VALUE_PROCESS, thread->process)
                                                     : STS_NULL_VALUE;
}

static StsValue get_thread_kind(const StsSelection *selection, StsElement element) {
  return sts_value_term(&sts_thread_kinds[sts_capture_thread(selection->capture, element.owner)->kind]);
}

static StsValue get_start_function(const StsSelection *selection, StsElement element) {
  StsStringId function = sts_capture_thread(selection->capture, element.owner)->start_function;

  return sts_value_text(sts_capture_string(selection->capture, function));
}

static StsValue get_inner_tid(const StsSelection *selection, StsElement element) {
  gint32 id = sts_capture_thread(selection->capture, element.owner)->inner_tid;

  return sts_value_if(id > 0, STS_VALUE_ID, id);
}

static StsValue get_inner_pid(const StsSelection *selection, StsElement element) {
  gint32 id = sts_capture_thread(selection->capture, element.owner)->inner_pid;

  return sts_value_if(id > 0, STS_VALUE_ID, id);
}

static StsValue get_cgroup(const StsSelection *selection, StsElement element) {
  StsStringId path = sts_capture_thread(selection->capture, element.owner)->cgroup;

  return sts_value_text(sts_capture_string(selection->capture, path));
}

/* Fields of any element. */

static StsValue get_start(const StsSelection *selection, StsElement element) {
  return sts_value(STS_VALUE_TIME, sts_element_range(selection->capture, element).start);
}

static StsValue get_duration(const StsSelection *selection, StsElement element) {
  return sts_value(STS_VALUE_DURATION, sts_range_length(sts_element_range(selection->capture, element)));
}

static StsValue get_core(const StsSelection *selection, StsElement element) {
  guint core = element.owner;

  if (element.kind == STS_ELEMENT_SAMPLE)
    core = selection->capture->samples.core[element.row];
  else if (element.kind == STS_ELEMENT_STALL)
    core = sts_capture_thread(selection->capture, element.owner)->runs.core[element.row];
  return sts_value_if(core != STS_NO_CORE, STS_VALUE_ID, core);
}

/* A value owns nothing, and equal texts must have one address, so these are kept beside the capture. */
static const char *keep_text(StsCapture *capture, const char *text) {
  static GMutex mutex;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
  GStringChunk *texts = g_object_get_data(G_OBJECT(capture), "field-texts");

  if (!texts) {
    texts = g_string_chunk_new(1024);
    g_object_set_data_full(G_OBJECT(capture), "field-texts", texts, (GDestroyNotify)g_string_chunk_free);
  }
  return g_string_chunk_insert_const(texts, text);
}

/* "pid:address", since forked processes have different locks at the same addresses. */
static StsValue get_lock(const StsSelection *selection, StsElement stall) {
  const StsThread *thread = sts_capture_thread(selection->capture, stall.owner);
  guint64 futex = STS_SPARSE_GET(&thread->runs, futex, stall.row);
  char text[32];

  if (futex == 0)
    return STS_NULL_VALUE;
  g_snprintf(text, sizeof text, "%d:0x%" G_GINT64_MODIFIER "x", thread->pid, futex);
  return sts_value_text(keep_text(selection->capture, text));
}

/* A thread's are of its selected time; a marker's of all of it. */
static StsValue split_time(const StsSelection *selection, StsElement element, gboolean wants_execution) {
  gboolean recorded = sts_capture_has_scheduling(selection->capture);
  StsTime execution, stalled;

  if (element.kind == STS_ELEMENT_THREAD) {
    StsTimeSums sums = sts_selection_sum_thread(selection, element.owner);
    execution = sums.execution;
    stalled = sts_time_sums_stalled(&sums);
  } else {
    recorded = sts_element_split_time(selection->capture, element, &execution, &stalled);
  }
  return sts_value_if(recorded, STS_VALUE_DURATION, wants_execution ? execution : stalled);
}

static StsValue get_execution(const StsSelection *selection, StsElement element) {
  return split_time(selection, element, TRUE);
}

static StsValue get_stalled(const StsSelection *selection, StsElement element) {
  return split_time(selection, element, FALSE);
}

/* Fields of a stall, or of a side of a switch. */

static const StsRuns *runs_of(const StsSelection *selection, StsElement element) {
  return &sts_capture_thread(selection->capture, element.owner)->runs;
}

static StsValue get_stall_duration(const StsSelection *selection, StsElement element) {
  return element.kind == STS_ELEMENT_STALL ? get_duration(selection, element) : STS_NULL_VALUE;
}

static StsValue get_stall_open(const StsSelection *selection, StsElement element) {
  return sts_value(
      STS_VALUE_BOOLEAN,
      sts_thread_stall_is_open(sts_capture_thread(selection->capture, element.owner), element.row));
}

static StsValue get_category(const StsSelection *selection, StsElement element) {
  if (element.kind != STS_ELEMENT_STALL)
    return STS_NULL_VALUE;
  return sts_value_term(&sts_categories[runs_of(selection, element)->category[element.row]]);
}

static StsValue get_reason(const StsSelection *selection, StsElement element) {
  if (element.kind == STS_ELEMENT_THREAD ||
      runs_of(selection, element)->reason[element.row] == STS_REASON_NONE)
    return STS_NULL_VALUE;
  return sts_value_term(&sts_wait_reasons[runs_of(selection, element)->reason[element.row]]);
}

static StsValue get_stack(const StsSelection *selection, StsElement element) {
  StsStackId stack = STS_NO_STACK;

  if (element.kind == STS_ELEMENT_SAMPLE)
    stack = selection->capture->samples.stack[element.row];
  else if (element.kind != STS_ELEMENT_THREAD)
    stack = STS_SPARSE_GET(runs_of(selection, element), stack, element.row);
  return sts_value(STS_VALUE_STACK, stack);
}

static StsValue get_function(const StsSelection *selection, StsElement element) {
  return sts_value_text(sts_stack_get_function(selection->capture, get_stack(selection, element).number));
}

static StsValue get_ready_time(const StsSelection *selection, StsElement element) {
  const StsThread *thread = sts_capture_thread(selection->capture, element.owner);
  StsRange stall = sts_thread_stall(thread, element.row);

  return sts_value_if(thread->runs.readied[element.row] != STS_NO_TIME, STS_VALUE_DURATION,
                      stall.end - sts_thread_ready_from(thread, element.row, stall));
}

static StsThreadId readier_of(const StsSelection *selection, StsElement element) {
  return element.kind == STS_ELEMENT_STALL ? runs_of(selection, element)->readier[element.row]
                                           : STS_NO_THREAD;
}

static StsValue get_readier(const StsSelection *selection, StsElement element) {
  StsThreadId readier = readier_of(selection, element);

  return sts_value_readier(readier,
                           readier != STS_NO_THREAD &&
                               sts_runs_readier_is_inferred(runs_of(selection, element), element.row));
}

static StsValue has_inference(const StsSelection *selection, StsElement element, StsInferences inference) {
  return sts_value_if(element.kind == STS_ELEMENT_STALL, STS_VALUE_BOOLEAN,
                      (STS_SPARSE_GET(runs_of(selection, element), inferred, element.row) & inference) != 0);
}

static StsValue get_stack_borrowed(const StsSelection *selection, StsElement element) {
  return has_inference(selection, element, STS_INFERRED_STACK);
}

static StsValue get_readier_stack_borrowed(const StsSelection *selection, StsElement element) {
  return has_inference(selection, element, STS_INFERRED_READIER_STACK);
}

static StsValue get_readier_inferred(const StsSelection *selection, StsElement element) {
  StsValue readier = get_readier(selection, element);

  return sts_value_if(readier.type != STS_VALUE_NULL, STS_VALUE_BOOLEAN,
                      (readier.number & STS_VALUE_INFERRED) != 0);
}

static StsValue get_readier_tid(const StsSelection *selection, StsElement element) {
  return get_tid(selection, sts_element_for_thread(readier_of(selection, element)));
}

static StsValue get_readier_name(const StsSelection *selection, StsElement element) {
  return get_thread_name(selection, sts_element_for_thread(readier_of(selection, element)));
}

static StsValue get_readier_interrupt(const StsSelection *selection, StsElement element) {
  StsThreadId readier = readier_of(selection, element);

  return sts_value_if(readier != STS_NO_THREAD, STS_VALUE_BOOLEAN, readier == STS_INTERRUPT);
}

static StsValue get_readied_time(const StsSelection *selection, StsElement element) {
  if (readier_of(selection, element) == STS_NO_THREAD)
    return STS_NULL_VALUE;
  return sts_value(STS_VALUE_TIME, runs_of(selection, element)->readied[element.row]);
}

static StsValue get_readier_stack(const StsSelection *selection, StsElement element) {
  if (element.kind != STS_ELEMENT_STALL)
    return sts_value(STS_VALUE_STACK, STS_NO_STACK);
  return sts_value(STS_VALUE_STACK, STS_SPARSE_GET(runs_of(selection, element), readier_stack, element.row));
}

static gboolean has_adjust_info(const StsSelection *selection, StsElement element) {
  return element.kind == STS_ELEMENT_STALL && runs_of(selection, element)->flags[element.row] & STS_RUN_WOKEN;
}

static StsValue get_adjust_reason(const StsSelection *selection, StsElement element) {
  StsAdjustment adjustment = has_adjust_info(selection, element)
                                 ? sts_adjustment_from_flags(runs_of(selection, element)->flags[element.row])
                                 : STS_ADJUSTMENT_UNKNOWN;

  return adjustment == STS_ADJUSTMENT_UNKNOWN ? STS_NULL_VALUE : sts_value_term(&sts_adjustments[adjustment]);
}

static StsValue get_adjust_increment(const StsSelection *selection, StsElement element) {
  if (!has_adjust_info(selection, element))
    return STS_NULL_VALUE;
  return sts_value(STS_VALUE_ID, STS_SPARSE_GET(runs_of(selection, element), boost, element.row));
}

/* Fields of a switch. */

static StsValue get_from_priority(const StsSelection *selection, StsElement element) {
  gint16 priority = sts_capture_core(selection->capture, element.owner)->slices.from_priority[element.row];

  return sts_value_if(priority != STS_NO_PRIORITY, STS_VALUE_ID, priority);
}

static StsValue get_to_priority(const StsSelection *selection, StsElement element) {
  gint16 priority = sts_capture_core(selection->capture, element.owner)->slices.to_priority[element.row];

  return sts_value_if(priority != STS_NO_PRIORITY, STS_VALUE_ID, priority);
}

/* The names of fields and dimensions are promised to programs: add to them, but never change one. */

#define THREAD_FIELDS \
  {{"tid", NULL, STS_VALUE_ID}, get_tid}, {{"thread", NULL, STS_VALUE_TEXT}, get_thread_name}, \
      {{"pid", NULL, STS_VALUE_ID}, get_pid}, \
      {{NULL, N_("Thread"), STS_VALUE_THREAD}, get_thread, .dimension = {"thread", N_("Thread")}}, { \
    {NULL, NULL, STS_VALUE_PROCESS}, get_process, .dimension = { "process", N_("Process") } \
  }

#define READIER_FIELDS(side) \
  {{"readied_by.", N_("Readied By"), STS_VALUE_THREAD}, \
   get_readier, \
   side, \
   {"readied-by", N_("Readied By")}}, \
      {{"readied_by.tid", NULL, STS_VALUE_ID}, get_readier_tid, side}, \
      {{"readied_by.name", NULL, STS_VALUE_TEXT}, get_readier_name, side}, \
      {{"readied_by.interrupt", NULL, STS_VALUE_BOOLEAN}, get_readier_interrupt, side}, \
      {{"readied_by.inferred", NULL, STS_VALUE_BOOLEAN}, get_readier_inferred, side}, \
      {{"readied_by.time_ns", NULL, STS_VALUE_TIME}, get_readied_time, side}, { \
    {"readied_by.stack", NULL, STS_VALUE_STACK}, get_readier_stack, side, { \
      "readier-stack", N_("Readier’s Call Stack") \
    } \
  }

#define ADJUST_FIELDS(side) \
  {{"adjust_reason", NULL, STS_VALUE_TERM}, get_adjust_reason, side}, { \
    {"adjust_increment", NULL, STS_VALUE_ID}, get_adjust_increment, side \
  }

const StsField sts_switch_fields[] = {
    {{"time_ns", N_("Time"), STS_VALUE_TIME}, get_start},
    {{"core", N_("Core"), STS_VALUE_ID}, get_core, .dimension = {"core", N_("Core")}},
    {{NULL, N_("From"), STS_VALUE_THREAD}, get_thread, STS_SIDE_FROM, {"from-thread", N_("From Thread")}},
    {{NULL, N_("To"), STS_VALUE_THREAD}, get_thread, STS_SIDE_TO, {"to-thread", N_("To Thread")}},
    {{"from.tid", NULL, STS_VALUE_ID}, get_tid, STS_SIDE_FROM},
    {{"from.name", NULL, STS_VALUE_TEXT}, get_thread_name, STS_SIDE_FROM},
    {{"from.priority", NULL, STS_VALUE_ID}, get_from_priority},
    {{"from.wait_reason", N_("Wait Reason"), STS_VALUE_TERM},
     get_reason,
     STS_SIDE_EITHER,
     {"type", N_("Type")}},
    {{"from.stack", NULL, STS_VALUE_STACK}, get_stack, STS_SIDE_FROM, {"from-stack", N_("From Call Stack")}},
    {{"to.tid", NULL, STS_VALUE_ID}, get_tid, STS_SIDE_TO},
    {{"to.name", NULL, STS_VALUE_TEXT}, get_thread_name, STS_SIDE_TO},
    {{"to.priority", NULL, STS_VALUE_ID}, get_to_priority},
    {{"to.stalled_ns", N_("To’s Stall"), STS_VALUE_DURATION}, get_stall_duration, STS_SIDE_TO},
    {{"to.stack", NULL, STS_VALUE_STACK}, get_stack, STS_SIDE_TO, {"to-stack", N_("To Call Stack")}},
    READIER_FIELDS(STS_SIDE_TO),
    ADJUST_FIELDS(STS_SIDE_TO),
    {{0}},
};

const StsField sts_stall_fields[] = {
    {{"start_ns", N_("Time"), STS_VALUE_TIME}, get_start},
    {{"duration_ns", N_("Duration"), STS_VALUE_DURATION}, get_duration},
    THREAD_FIELDS,
    {{"category", N_("Category"), STS_VALUE_TERM}, get_category, .dimension = {"category", N_("Category")}},
    {{"wait_reason", N_("Wait Reason"), STS_VALUE_TERM},
     get_reason,
     .dimension = {"type", N_("Wait Reason")}},
    {{"function", N_("Function"), STS_VALUE_TEXT}, get_function, .dimension = {"function", N_("Function")}},
    {{"stack", NULL, STS_VALUE_STACK}, get_stack, .dimension = {"stack", N_("Call Stack")}},
    {{"core", NULL, STS_VALUE_ID}, get_core, .dimension = {"core", N_("Core")}},
    READIER_FIELDS(STS_SIDE_NONE),
    {{"ready_ns", N_("Ready For"), STS_VALUE_DURATION}, get_ready_time},
    {{"open", N_("Open"), STS_VALUE_BOOLEAN}, get_stall_open},
    {{"lock", N_("Lock"), STS_VALUE_TEXT}, get_lock, .dimension = {"lock", N_("Lock")}},
    ADJUST_FIELDS(STS_SIDE_NONE),
    {{"wait.kind", N_("Waits On"), STS_VALUE_TERM}, sts_get_wait_kind, .dimension = {"wait", N_("Waits On")}},
    {{"wait.name", N_("Resource"), STS_VALUE_RESOURCE},
     sts_get_wait_name,
     .dimension = {"resource", N_("Resource")}},
    {{"wait.inferred", NULL, STS_VALUE_BOOLEAN}, sts_get_wait_inferred},
    {{"holder.", N_("Holder"), STS_VALUE_THREAD}, sts_get_holder, .dimension = {"holder", N_("Holder")}},
    {{"holder.tid", NULL, STS_VALUE_ID}, sts_get_holder_tid},
    {{"holder.name", NULL, STS_VALUE_TEXT}, sts_get_holder_name},
    {{"holder.inferred", NULL, STS_VALUE_BOOLEAN}, sts_get_holder_inferred},
    {{"holder.time_ns", NULL, STS_VALUE_DURATION}, sts_get_holder_time},
    {{"idle", NULL, STS_VALUE_BOOLEAN}, sts_get_idle},
    {{"retry", NULL, STS_VALUE_BOOLEAN}, sts_get_retry},
    {{"stack_borrowed", NULL, STS_VALUE_BOOLEAN}, get_stack_borrowed},
    {{"readier_stack_borrowed", NULL, STS_VALUE_BOOLEAN}, get_readier_stack_borrowed},
    {{0}},
};

const StsField sts_marker_fields[] = {
    {{"start_ns", N_("Time"), STS_VALUE_TIME}, get_start},
    {{"name", N_("Name"), STS_VALUE_TEXT}, sts_get_item_name, .dimension = {"name", N_("Name")}},
    THREAD_FIELDS,
    {{"duration_ns", N_("Duration"), STS_VALUE_DURATION}, get_duration},
    {{"execution_ns", N_("Execution"), STS_VALUE_DURATION}, get_execution},
    {{"stalled_ns", N_("Stalled"), STS_VALUE_DURATION}, get_stalled},
    {{"kind", N_("Kind"), STS_VALUE_TERM}, sts_get_marker_kind, .dimension = {"kind", N_("Kind")}},
    {{"channel", NULL, STS_VALUE_TEXT}, sts_get_item_channel, .dimension = {"channel", N_("Channel")}},
    {{"open", N_("Open"), STS_VALUE_BOOLEAN}, sts_get_item_open},
    {{0}},
};

#define TRANSFER_FIELDS \
  {{"direction", N_("Direction"), STS_VALUE_TERM}, \
   sts_get_item_direction, \
   .dimension = {"direction", N_("Direction")}}, \
      {{"bytes", N_("Bytes"), STS_VALUE_BYTES}, sts_get_item_bytes}, { \
    {"path", N_("File"), STS_VALUE_TEXT}, sts_get_item_name, .dimension = { "file", N_("File") } \
  }

const StsField sts_task_fields[] = {
    {{"start_ns", N_("Time"), STS_VALUE_TIME}, get_start},
    {{"function", N_("Function"), STS_VALUE_TEXT},
     sts_get_item_name,
     .dimension = {"function", N_("Function")}},
    THREAD_FIELDS,
    {{"duration_ns", N_("Duration"), STS_VALUE_DURATION}, get_duration},
    {{"execution_ns", N_("Execution"), STS_VALUE_DURATION}, get_execution},
    {{"stalled_ns", N_("Stalled"), STS_VALUE_DURATION}, get_stalled},
    {{"loop", N_("Loop"), STS_VALUE_TEXT}, sts_get_item_detail, .dimension = {"loop", N_("Loop")}},
    {{"open", N_("Open"), STS_VALUE_BOOLEAN}, sts_get_item_open},
    {{0}},
};

const StsField sts_file_operation_fields[] = {
    {{"start_ns", N_("Time"), STS_VALUE_TIME}, get_start},
    {{"duration_ns", N_("Duration"), STS_VALUE_DURATION}, get_duration},
    THREAD_FIELDS,
    {{"call", N_("Call"), STS_VALUE_TEXT}, sts_get_item_detail, .dimension = {"call", N_("Call")}},
    TRANSFER_FIELDS,
    {{"open", NULL, STS_VALUE_BOOLEAN}, sts_get_item_open},
    {{0}},
};

const StsField sts_disk_request_fields[] = {
    {{"start_ns", N_("Time"), STS_VALUE_TIME}, get_start},
    {{"duration_ns", N_("Duration"), STS_VALUE_DURATION}, get_duration},
    {{"queued_ns", N_("Queued"), STS_VALUE_DURATION}, sts_get_item_queued},
    {{"device", N_("Device"), STS_VALUE_TEXT}, sts_get_item_channel, .dimension = {"device", N_("Device")}},
    TRANSFER_FIELDS,
    THREAD_FIELDS,
    {{"open", NULL, STS_VALUE_BOOLEAN}, sts_get_item_open},
    {{0}},
};

const StsField sts_gpu_packet_fields[] = {
    {{"start_ns", N_("Time"), STS_VALUE_TIME}, get_start},
    {{"duration_ns", N_("Duration"), STS_VALUE_DURATION}, get_duration},
    {{"queued_ns", N_("Queued"), STS_VALUE_DURATION}, sts_get_item_queued},
    {{"name", N_("Name"), STS_VALUE_TEXT}, sts_get_item_name, .dimension = {"name", N_("Name")}},
    {{"engine", N_("Engine"), STS_VALUE_TEXT}, sts_get_item_channel, .dimension = {"engine", N_("Engine")}},
    THREAD_FIELDS,
    {{"open", NULL, STS_VALUE_BOOLEAN}, sts_get_item_open},
    {{0}},
};

const StsField sts_sample_fields[] = {
    {{"time_ns", N_("Time"), STS_VALUE_TIME}, get_start},
    {{"core", N_("Core"), STS_VALUE_ID}, get_core, .dimension = {"core", N_("Core")}},
    THREAD_FIELDS,
    {{"function", NULL, STS_VALUE_TEXT}, get_function, .dimension = {"function", N_("Function")}},
    {{"stack", N_("Call Stack"), STS_VALUE_STACK}, get_stack, .dimension = {"stack", N_("Call Stack")}},
    {{0}},
};

const StsField sts_thread_fields[] = {
    {{"tid", N_("Id"), STS_VALUE_ID}, get_tid},
    {{"pid", N_("Process Id"), STS_VALUE_ID}, get_pid},
    {{"name", N_("Name"), STS_VALUE_TEXT}, get_thread_name},
    {{"kind", N_("Kind"), STS_VALUE_TERM}, get_thread_kind},
    {{"start_function", N_("Start Function"), STS_VALUE_TEXT}, get_start_function},
    {{"execution_ns", N_("Execution"), STS_VALUE_DURATION}, get_execution},
    {{"stalled_ns", N_("Stalled"), STS_VALUE_DURATION}, get_stalled},
    {{"inner_tid", N_("Inner Id"), STS_VALUE_ID}, get_inner_tid},
    {{"inner_pid", NULL, STS_VALUE_ID}, get_inner_pid},
    {{"cgroup", NULL, STS_VALUE_TEXT}, get_cgroup},
    {{0}},
};
