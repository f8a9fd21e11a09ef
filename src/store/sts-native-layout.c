#include "sts-native-layout.h"

/* The file holds values as they lie in memory. */
G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

/* The width is spelt out, so that a change to the model's type cannot change the format unnoticed. */
#define SAME_WIDTH(value, width) ((width) + 0 * sizeof(char[sizeof(value) == (width) ? 1 : -1]))
#define FIELD(name, Type, member, width, ...) \
  { name, offsetof(Type, member), SAME_WIDTH(((Type *)NULL)->member, width), __VA_ARGS__ }
#define NAME_FIELD(Type, member) \
  { "name", offsetof(Type, member), sizeof(StsStringId), STS_CELL_NAME }
#define COLUMN(name, Table, member, width, ...) \
  { name, offsetof(Table, member), SAME_WIDTH(*((Table *)NULL)->member, width), __VA_ARGS__ }

static const StsNativeField capture_fields[] = {
    FIELD("start", StsCapture, range.start, 8, STS_CELL_TIME),
    FIELD("end", StsCapture, range.end, 8, STS_CELL_TIME),
    FIELD("target", StsCapture, target, 4, STS_CELL_PROCESS),
    FIELD("events", StsCapture, counts.events, 8, STS_CELL_AMOUNT),
    FIELD("context_switches", StsCapture, counts.context_switches, 8, STS_CELL_AMOUNT),
    FIELD("wakeups", StsCapture, counts.wakeups, 8, STS_CELL_AMOUNT),
    FIELD("cut_from_schedule", StsCapture, is_cut_from_schedule, 4, STS_CELL_BOOLEAN),
    FIELD("has_goroutines", StsCapture, has_goroutines, 4, STS_CELL_BOOLEAN),
    FIELD("has_waits", StsCapture, has_waits, 4, STS_CELL_BOOLEAN),
    {0},
};

static const StsNativeField thread_fields[] = {
    FIELD("start", StsThread, lifetime.start, 8, STS_CELL_TIME),
    FIELD("end", StsThread, lifetime.end, 8, STS_CELL_TIME),
    NAME_FIELD(StsThread, channel.name),
    FIELD("tid", StsThread, tid, 4, STS_CELL_NUMBER),
    FIELD("pid", StsThread, pid, 4, STS_CELL_NUMBER),
    FIELD("process", StsThread, process, 4, STS_CELL_PROCESS),
    FIELD("kind", StsThread, kind, 4, STS_CELL_TERM, sts_thread_kinds, STS_KIND_WORKER),
    FIELD("start_function", StsThread, start_function, 4, STS_CELL_STRING),
    FIELD("head_length", StsThread, beyond.head_length, 8, STS_CELL_AMOUNT),
    FIELD("tail_length", StsThread, beyond.tail_length, 8, STS_CELL_AMOUNT),
    FIELD("head_stack", StsThread, beyond.head_stack, 4, STS_CELL_STACK),
    FIELD("tail_stack", StsThread, beyond.tail_stack, 4, STS_CELL_STACK),
    FIELD("next_core", StsThread, beyond.next_core, 2, STS_CELL_CORE),
    FIELD("creator", StsThread, creator, 4, STS_CELL_THREAD),
    FIELD("is_housekeeper", StsThread, is_housekeeper, 4, STS_CELL_BOOLEAN),
    FIELD("is_interactive", StsThread, is_interactive, 4, STS_CELL_BOOLEAN),
    FIELD("inner_tid", StsThread, inner_tid, 4, STS_CELL_NUMBER),
    FIELD("inner_pid", StsThread, inner_pid, 4, STS_CELL_NUMBER),
    FIELD("cgroup", StsThread, cgroup, 4, STS_CELL_STRING),
    {0},
};

static const StsNativeField track_fields[] = {
    /* No track is a thread, so a kind of track that is not known is refused. */
    FIELD("kind", StsTrack, channel.kind, 4, STS_CELL_TERM, sts_channel_kinds, STS_CHANNEL_THREAD),
    NAME_FIELD(StsTrack, channel.name),
    FIELD("thread", StsTrack, thread, 4, STS_CELL_THREAD),
    FIELD("provider", StsTrack, provider, 4, STS_CELL_STRING),
    FIELD("series", StsTrack, series, 4, STS_CELL_STRING),
    {0},
};

static const StsNativeField process_fields[] = {
    NAME_FIELD(StsProcess, name),
    FIELD("pid", StsProcess, pid, 4, STS_CELL_NUMBER),
    FIELD("main_thread", StsProcess, main_thread, 4, STS_CELL_THREAD),
    FIELD("parent", StsProcess, parent, 4, STS_CELL_PROCESS),
    FIELD("is_wrapper", StsProcess, is_wrapper, 4, STS_CELL_BOOLEAN),
    FIELD("is_cgroup", StsProcess, is_cgroup, 4, STS_CELL_BOOLEAN),
    {0},
};

static const StsTerm origins[] = {[STS_FRAME_PROGRAM] = {"program"},
                                  [STS_FRAME_LIBRARY] = {"library"},
                                  [STS_FRAME_KERNEL] = {"kernel"},
                                  {0}};

static const StsNativeField frame_fields[] = {
    FIELD("function", StsFrame, function, 4, STS_CELL_STRING),
    FIELD("module", StsFrame, module, 4, STS_CELL_STRING),
    FIELD("file", StsFrame, file, 4, STS_CELL_STRING),
    FIELD("line", StsFrame, line, 4, STS_CELL_NUMBER),
    FIELD("origin", StsFrame, origin, 4, STS_CELL_TERM, origins, STS_FRAME_LIBRARY),
    FIELD("unnamed", StsFrame, unnamed, 4, STS_CELL_BOOLEAN),
    FIELD("own_name", StsFrame, own_name, 4, STS_CELL_STRING),
    {0},
};

static const StsNativeField module_fields[] = {
    FIELD("path", StsModule, path, 4, STS_CELL_STRING),
    FIELD("build_id", StsModule, build_id, 4, STS_CELL_STRING),
    FIELD("file", StsModule, file, 4, STS_CELL_STRING),
    FIELD("problem", StsModule, problem, 4, STS_CELL_STRING),
    FIELD("resolved", StsModule, resolved, 4, STS_CELL_BOOLEAN),
    {0},
};

static const StsNativeField resource_fields[] = {
    FIELD("name", StsResource, name, 4, STS_CELL_STRING),
    FIELD("kind", StsResource, kind, 4, STS_CELL_TERM, sts_wait_kinds, STS_WAIT_UNKNOWN),
    FIELD("device", StsResource, device, 4, STS_CELL_STRING),
    {0},
};

const StsNativeGroup sts_native_objects[] = {
    {"capture", STS_OWNER_CAPTURE, .fields = capture_fields},
    {"threads", STS_OWNER_THREAD, .fields = thread_fields},
    {"tracks", STS_OWNER_TRACK, .fields = track_fields},
    {"processes", STS_OWNER_PROCESS, .fields = process_fields},
    {"frames", STS_OWNER_FRAME, .fields = frame_fields},
    {"modules", STS_OWNER_MODULE, .fields = module_fields},
    {"resources", STS_OWNER_RESOURCE, .fields = resource_fields, .is_optional = TRUE},
    {0},
};

static const StsNativeField run_columns[] = {
    COLUMN("start", StsRuns, start, 8, STS_CELL_TIME),
    COLUMN("end", StsRuns, end, 8, STS_CELL_TIME),
    COLUMN("readied", StsRuns, readied, 8, STS_CELL_TIME_OR_NONE),
    COLUMN("readier", StsRuns, readier, 4, STS_CELL_THREAD),
    COLUMN("core", StsRuns, core, 2, STS_CELL_CORE),
    COLUMN("flags", StsRuns, flags, 1, STS_CELL_NUMBER),
    COLUMN("state", StsRuns, state, 1, STS_CELL_TERM, sts_states, STS_STATE_UNKNOWN),
    COLUMN("category", StsRuns, category, 1, STS_CELL_TERM, sts_categories, STS_CATEGORY_UNKNOWN),
    COLUMN("reason", StsRuns, reason, 1, STS_CELL_TERM, sts_wait_reasons, STS_REASON_NONE),
    COLUMN("stack", StsRuns, stack, 4, STS_CELL_STACK, .sparse = TRUE),
    COLUMN("readier_stack", StsRuns, readier_stack, 4, STS_CELL_STACK, .sparse = TRUE),
    COLUMN("boost", StsRuns, boost, 2, STS_CELL_NUMBER, .sparse = TRUE),
    COLUMN("lost", StsRuns, lost, 8, STS_CELL_AMOUNT, .sparse = TRUE),
    COLUMN("futex", StsRuns, futex, 8, STS_CELL_NUMBER, .sparse = TRUE),
    COLUMN("inferred", StsRuns, inferred, 1, STS_CELL_NUMBER, .sparse = TRUE),
    COLUMN("resource", StsRuns, resource, 4, STS_CELL_RESOURCE, .sparse = TRUE),
    COLUMN("wait_flags", StsRuns, wait_flags, 1, STS_CELL_NUMBER, .sparse = TRUE),
    {0},
};

static const StsNativeField edge_columns[] = {
    COLUMN("start", StsEdges, start, 8, STS_CELL_TIME),
    COLUMN("end", StsEdges, end, 8, STS_CELL_TIME),
    COLUMN("holder", StsEdges, holder, 4, STS_CELL_THREAD),
    COLUMN("resource", StsEdges, resource, 4, STS_CELL_RESOURCE),
    COLUMN("is_inferred", StsEdges, is_inferred, 1, STS_CELL_BOOLEAN),
    {0},
};

static const StsNativeField slice_columns[] = {
    COLUMN("time", StsCpuSlices, time, 8, STS_CELL_TIME),
    COLUMN("thread", StsCpuSlices, thread, 4, STS_CELL_THREAD),
    COLUMN("run", StsCpuSlices, run, 4, STS_CELL_NUMBER),
    COLUMN("from_priority", StsCpuSlices, from_priority, 2, STS_CELL_NUMBER),
    COLUMN("to_priority", StsCpuSlices, to_priority, 2, STS_CELL_NUMBER),
    COLUMN("is_switch", StsCpuSlices, is_switch, 1, STS_CELL_BOOLEAN),
    {0},
};

static const StsNativeField item_columns[] = {
    COLUMN("start", StsItems, start, 8, STS_CELL_TIME),
    COLUMN("end", StsItems, end, 8, STS_CELL_TIME),
    COLUMN("name", StsItems, name, 4, STS_CELL_STRING),
    COLUMN("flags", StsItems, flags, 1, STS_CELL_NUMBER),
    COLUMN("issuer", StsItems, issuer, 4, STS_CELL_THREAD, .sparse = TRUE),
    COLUMN("bytes", StsItems, bytes, 8, STS_CELL_AMOUNT, .sparse = TRUE),
    COLUMN("queued", StsItems, queued, 8, STS_CELL_AMOUNT, .sparse = TRUE),
    COLUMN("detail", StsItems, detail, 4, STS_CELL_STRING, .sparse = TRUE),
    COLUMN("arguments", StsItems, arguments, 4, STS_CELL_ARGUMENTS, .sparse = TRUE),
    COLUMN("cut_off", StsItems, cut_off, 8, STS_CELL_AMOUNT, .sparse = TRUE),
    COLUMN("thread_time_low", StsItems, thread_time_low, 4, STS_CELL_NUMBER, .sparse = TRUE),
    COLUMN("thread_time_high", StsItems, thread_time_high, 4, STS_CELL_NUMBER, .sparse = TRUE),
    {0},
};

static const StsNativeField counter_columns[] = {
    COLUMN("time", StsCounter, time, 8, STS_CELL_TIME),
    COLUMN("value", StsCounter, value, 8, STS_CELL_NUMBER),
    {0},
};

static const StsNativeField sample_columns[] = {
    COLUMN("time", StsSamples, time, 8, STS_CELL_TIME),
    COLUMN("thread", StsSamples, thread, 4, STS_CELL_THREAD),
    COLUMN("stack", StsSamples, stack, 4, STS_CELL_STACK),
    COLUMN("core", StsSamples, core, 2, STS_CELL_CORE),
    {0},
};

static const StsNativeField stack_columns[] = {
    COLUMN("parent", StsStacks, parent, 4, STS_CELL_STACK),
    COLUMN("frame", StsStacks, frame, 4, STS_CELL_NUMBER),
    {0},
};

static const StsNativeField flow_columns[] = {
    COLUMN("from", StsFlows, from, 16, STS_CELL_NUMBER),
    COLUMN("to", StsFlows, to, 16, STS_CELL_NUMBER),
    {0},
};

static const StsNativeField index_columns[] = {
    COLUMN("row", StsRowIndex, row, 4, STS_CELL_NUMBER),
    {0},
};

/* A summary of another shape needs another name. */
G_STATIC_ASSERT(STS_BLOCK_ROWS == 32 && STS_PEAKS_FANOUT == 16 && STS_LONGEST_FANOUT == 8);

#define SUMMARY(name, Type, table, member, width, extent) \
  { name, offsetof(Type, member) - offsetof(Type, table), SAME_WIDTH(*((Type *)NULL)->member, width), extent }

static const StsNativeSummary run_summaries[] = {
    SUMMARY("block_sums", StsThread, runs, blocks, 16 + 16 * STS_N_CATEGORIES, STS_EXTENT_BLOCKS),
    SUMMARY("block_ends", StsThread, runs, block_ends, 8, STS_EXTENT_BLOCKS),
    {0},
};

static const StsNativeSummary slice_summaries[] = {
    SUMMARY("block_sums", StsCore, slices, blocks, 24, STS_EXTENT_BLOCKS),
    SUMMARY("block_ends", StsCore, slices, block_ends, 8, STS_EXTENT_BLOCKS),
    SUMMARY("block_longest", StsCore, slices, longest, 8, STS_EXTENT_LONGEST),
    {0},
};

static const StsNativeSummary item_summaries[] = {
    SUMMARY("by_level", StsItems, table, by_level, 4, STS_EXTENT_ROWS),
    SUMMARY("level_start", StsItems, table, level_start, 4, STS_EXTENT_LEVELS),
    {0},
};

static const StsNativeSummary counter_summaries[] = {
    SUMMARY("highest", StsCounter, table, highest.cells, 4, STS_EXTENT_PEAKS),
    SUMMARY("lowest", StsCounter, table, lowest.cells, 4, STS_EXTENT_PEAKS),
    {0},
};

static const StsNativeSummary flow_summaries[] = {
    SUMMARY("source_order", StsFlows, table, by_source, 4, STS_EXTENT_ROWS),
    SUMMARY("target_order", StsFlows, table, by_target, 4, STS_EXTENT_ROWS),
    {0},
};

const StsNativeGroup sts_native_tables[] = {
    {"stacks", STS_OWNER_CAPTURE, .fields = stack_columns, .table_offset = offsetof(StsCapture, stacks)},
    {"runs", STS_OWNER_THREAD, .fields = run_columns, .table_offset = offsetof(StsThread, runs),
     .summaries = run_summaries},
    {"edges", STS_OWNER_THREAD, .fields = edge_columns, .table_offset = offsetof(StsThread, edges),
     .is_optional = TRUE},
    {"operations", STS_OWNER_THREAD, .fields = item_columns,
     .table_offset = offsetof(StsThread, file_operations), .summaries = item_summaries},
    {"tasks", STS_OWNER_THREAD, .fields = item_columns, .table_offset = offsetof(StsThread, tasks),
     .summaries = item_summaries, .is_optional = TRUE},
    {"turns", STS_OWNER_CORE, .fields = slice_columns, .table_offset = offsetof(StsCore, slices),
     .summaries = slice_summaries},
    {"items", STS_OWNER_TRACK, .fields = item_columns, .table_offset = offsetof(StsTrack, items),
     .summaries = item_summaries},
    {"counters", STS_OWNER_TRACK, .fields = counter_columns, .table_offset = offsetof(StsTrack, counter),
     .summaries = counter_summaries},
    {"samples", STS_OWNER_CAPTURE, .fields = sample_columns, .table_offset = offsetof(StsCapture, samples)},
    {"thread_samples", STS_OWNER_THREAD, .fields = index_columns,
     .table_offset = offsetof(StsThread, samples), .is_optional = TRUE},
    {"flows", STS_OWNER_CAPTURE, .fields = flow_columns, .table_offset = offsetof(StsCapture, flows),
     .summaries = flow_summaries},
    {0},
};

guint32 sts_native_count(const StsCapture *capture, StsOwner owner) {
  const guint32 counts[] = {
      [STS_OWNER_CAPTURE] = 1,
      [STS_OWNER_THREAD] = capture->threads->len,
      [STS_OWNER_CORE] = capture->cores->len,
      [STS_OWNER_TRACK] = capture->tracks->len,
      [STS_OWNER_PROCESS] = capture->processes->len,
      [STS_OWNER_FRAME] = capture->stacks.frames->len,
      [STS_OWNER_MODULE] = capture->stacks.modules->len,
      [STS_OWNER_RESOURCE] = capture->resources->len,
  };

  return counts[owner];
}

gpointer sts_native_get(const StsCapture *capture, StsOwner owner, guint32 index) {
  switch (owner) {
  case STS_OWNER_THREAD:
    return sts_capture_thread(capture, index);
  case STS_OWNER_CORE:
    return sts_capture_core(capture, index);
  case STS_OWNER_TRACK:
    return sts_capture_track(capture, index);
  case STS_OWNER_PROCESS:
    return sts_capture_process(capture, index);
  case STS_OWNER_FRAME:
    return &g_array_index(capture->stacks.frames, StsFrame, index);
  case STS_OWNER_MODULE:
    return &g_array_index(capture->stacks.modules, StsModule, index);
  case STS_OWNER_RESOURCE:
    return &g_array_index(capture->resources, StsResource, index);
  case STS_OWNER_CAPTURE:
    return (gpointer)capture;
  }
  g_assert_not_reached();
}

gsize sts_native_count_cells(const StsTable *table, const StsNativeSummary *summary) {
  switch (summary->extent) {
  case STS_EXTENT_BLOCKS:
    return table->n_rows / STS_BLOCK_ROWS;
  case STS_EXTENT_PEAKS:
    return sts_peaks_count_cells(table->n_rows);
  case STS_EXTENT_LONGEST:
    return sts_core_count_longest(table->n_rows);
  case STS_EXTENT_LEVELS:
    return table->n_rows > 0 ? (gsize)((const StsItems *)table)->n_levels + 1 : 0;
  case STS_EXTENT_ROWS:
    return table->n_rows;
  }
  g_assert_not_reached();
}

void sts_native_seal(StsCapture *capture) {
  for (guint i = 0; i < capture->threads->len; i++) {
    sts_items_seal(&sts_capture_thread(capture, i)->file_operations);
    sts_items_seal(&sts_capture_thread(capture, i)->tasks);
  }
  sts_capture_seal(capture);
  sts_capture_seal_flows(capture);
}

char *sts_native_name_section(const StsNativeGroup *group, const StsNativeField *field, const char *suffix) {
  return g_strconcat(group->name, ".", field->name, suffix, NULL);
}
