#include "sts-track-descriptors.h"

enum {
  TRACK_UUID = 1,
  TRACK_NAME = 2,
  TRACK_PROCESS = 3,
  TRACK_THREAD = 4,
  TRACK_PARENT = 5,
  TRACK_CHROME_PROCESS = 6,
  TRACK_CHROME_THREAD = 7,
  TRACK_COUNTER = 8,
  TRACK_STATIC_NAME = 10,
  TRACK_ATRACE_NAME = 13,
};
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5 };
enum { PROCESS_PID = 1, PROCESS_COMMAND = 2, PROCESS_NAME = 6 };
enum { COUNTER_TYPE = 1, COUNTER_UNIT = 4, COUNTER_IS_INCREMENTAL = 5 };
enum { CHROME_TYPE = 1, MAX_NESTING = 64 };

/* Chrome gives numbers in place of the names that it is told to withhold. */
static const char *const chrome_processes[] = {
    [1] = "Browser",        [2] = "Renderer",    [3] = "Utility",        [4] = "Zygote",
    [5] = "Sandbox Helper", [6] = "GPU Process", [9] = "Network Service"};
static const char *const chrome_threads[] = {[1] = "Main",
                                             [2] = "IO",
                                             [3] = "ThreadPoolBackgroundWorker",
                                             [4] = "ThreadPoolForegroundWorker",
                                             [7] = "ThreadPoolServiceThread",
                                             [8] = "Compositor",
                                             [9] = "VizCompositorThread",
                                             [10] = "CompositorTileWorker",
                                             [11] = "ServiceWorker",
                                             [12] = "NetworkService",
                                             [13] = "Chrome_ChildIOThread",
                                             [14] = "Chrome_IOThread",
                                             [15] = "CrBrowserMain",
                                             [16] = "CrRendererMain",
                                             [17] = "CrUtilityMain",
                                             [18] = "CrGpuMain"};

typedef struct {
  const char *bytes;
  gsize size;
  gint32 writer;
} Added;

struct _StsTrackDescriptors {
  const StsTaskIds *ids;
  GArray *added;
  GStringChunk *copies;
  StsStrings *strings;
  StsSliceTracker *slices;
  StsIdMap numbers;
  GPtrArray *tracks;
};

StsTrackDescriptors *sts_track_descriptors_new(StsImporter *importer, const StsTaskIds *ids) {
  StsTrackDescriptors *self = g_new0(StsTrackDescriptors, 1);

  self->ids = ids;
  self->added = g_array_new(FALSE, FALSE, sizeof(Added));
  self->copies = g_string_chunk_new(1 << 12);
  self->strings = sts_importer_get_capture(importer)->strings;
  self->slices = sts_importer_get_slices(importer);
  self->tracks = g_ptr_array_new_with_free_func(g_free);
  return self;
}

void sts_track_descriptors_free(StsTrackDescriptors *self) {
  g_array_unref(self->added);
  g_string_chunk_free(self->copies);
  sts_id_map_clear(&self->numbers);
  g_ptr_array_unref(self->tracks);
  g_free(self);
}

StsTrackDescriptor *sts_track_descriptors_get(StsTrackDescriptors *self, guint64 uuid) {
  guint32 index = sts_id_map_number(&self->numbers, uuid);

  if (G_UNLIKELY(index == self->tracks->len))
    g_ptr_array_add(self->tracks,
                    g_memdup2(&(StsTrackDescriptor){.uuid = uuid, .unit = 1}, sizeof(StsTrackDescriptor)));
  return g_ptr_array_index(self->tracks, index);
}

static StsStringId name_chrome_type(StsTrackDescriptors *self, const StsMessage *track, guint field,
                                    const char *const *names, gsize n_names) {
  StsMessage chrome;

  sts_message_enter(track, field, &chrome);
  guint64 type = sts_message_number(&chrome, CHROME_TYPE);
  return type < n_names && names[type] ? sts_strings_add(self->strings, names[type]) : STS_NO_STRING;
}

static StsActor add_thread(StsTrackDescriptors *self, const StsMessage *thread, gint32 writer,
                           StsStringId other_name) {
  StsGivenId pid =
      sts_task_ids_resolve_process(self->ids, writer, (gint64)sts_message_number(thread, THREAD_PID));
  StsActor actor = {pid, sts_task_ids_resolve_thread(self->ids, writer, pid,
                                                     (gint64)sts_message_number(thread, THREAD_TID))};
  StsStringId name = sts_message_string(thread, THREAD_NAME, self->strings);

  sts_slice_tracker_name_thread(self->slices, actor, name != STS_NO_STRING ? name : other_name);
  return actor;
}

static StsGivenId add_process(StsTrackDescriptors *self, const StsMessage *process, gint32 writer,
                              StsStringId other_name) {
  StsGivenId pid =
      sts_task_ids_resolve_process(self->ids, writer, (gint64)sts_message_number(process, PROCESS_PID));
  StsStringId name = sts_message_string(process, PROCESS_NAME, self->strings);
  StsText rest = process->whole, command;

  if (name == STS_NO_STRING && sts_wire_scan_repeated(&rest, PROCESS_COMMAND, &command))
    name = sts_name_program(command, self->strings);
  sts_slice_tracker_name_process(self->slices, pid, name != STS_NO_STRING ? name : other_name);
  return pid;
}

StsActor sts_track_descriptors_add_thread(StsTrackDescriptors *self, const StsMessage *thread,
                                          gint32 writer) {
  return add_thread(self, thread, writer, STS_NO_STRING);
}

StsGivenId sts_track_descriptors_add_process(StsTrackDescriptors *self, const StsMessage *process,
                                             gint32 writer) {
  return add_process(self, process, writer, STS_NO_STRING);
}

static void set_counter(StsTrackDescriptor *track, const StsMessage *counter) {
  guint64 type = sts_message_number(counter, COUNTER_TYPE);

  track->is_counter = TRUE;
  track->is_incremental = sts_message_number(counter, COUNTER_IS_INCREMENTAL) != 0;
  track->counts = type <= STS_COUNTS_INSTRUCTIONS ? type : STS_COUNTS_OTHER;
  track->unit = MAX((gint64)sts_message_number(counter, COUNTER_UNIT), 1);
}

void sts_track_descriptors_add(StsTrackDescriptors *self, StsText descriptor, gint32 writer) {
  gsize size = sts_text_length(descriptor);
  Added added = {g_string_chunk_insert_len(self->copies, descriptor.at, (gssize)size), size, writer};

  g_array_append_val(self->added, added);
}

static void read_descriptor(StsTrackDescriptors *self, const Added *added) {
  static const guint name_fields[] = {TRACK_ATRACE_NAME, TRACK_STATIC_NAME, TRACK_NAME};
  StsMessage message, inner;

  sts_message_decode(&message, (StsText){added->bytes, added->bytes + added->size});
  StsTrackDescriptor *track = sts_track_descriptors_get(self, sts_message_number(&message, TRACK_UUID));
  if (sts_message_has(&message, TRACK_PARENT))
    track->parent = sts_message_number(&message, TRACK_PARENT);
  for (gsize i = 0; i < G_N_ELEMENTS(name_fields); i++)
    if (sts_message_has(&message, name_fields[i]))
      track->name = sts_message_string(&message, name_fields[i], self->strings);

  if (sts_message_enter(&message, TRACK_THREAD, &inner)) {
    StsStringId name =
        name_chrome_type(self, &message, TRACK_CHROME_THREAD, chrome_threads, G_N_ELEMENTS(chrome_threads));
    track->owner = add_thread(self, &inner, added->writer, name != STS_NO_STRING ? name : track->name);
    track->scope = STS_SCOPE_THREAD;
    track->is_thread = TRUE;
  } else if (sts_message_enter(&message, TRACK_PROCESS, &inner)) {
    StsStringId name = name_chrome_type(self, &message, TRACK_CHROME_PROCESS, chrome_processes,
                                        G_N_ELEMENTS(chrome_processes));
    track->owner.pid = add_process(self, &inner, added->writer, name != STS_NO_STRING ? name : track->name);
    track->scope = MAX(track->scope, STS_SCOPE_PROCESS);
  } else if (sts_message_enter(&message, TRACK_COUNTER, &inner)) {
    set_counter(track, &inner);
  }
}

static StsTrackDescriptor *find_parent(StsTrackDescriptors *self, const StsTrackDescriptor *track) {
  guint32 index = track->parent != 0 ? sts_id_map_get(&self->numbers, track->parent) : STS_NO_ID;

  return index != STS_NO_ID ? g_ptr_array_index(self->tracks, index) : NULL;
}

/* Counters are told apart by name, so one that belongs to a thread or a group takes on its id or name. */
static StsStringId name_counter(StsTrackDescriptors *self, const StsTrackDescriptor *track) {
  const StsTrackDescriptor *parent = find_parent(self, track);
  const char *own = track->name != STS_NO_STRING ? sts_strings_get(self->strings, track->name) : "counter";
  g_autofree char *name = NULL;

  if (parent && parent->is_thread)
    name = g_strdup_printf("%.200s (%d)", own, sts_given_id_number(track->owner.tid));
  else if (parent && parent->name != STS_NO_STRING && !parent->is_counter &&
           (parent->parent != 0 || parent->scope == STS_SCOPE_GLOBAL))
    name = g_strdup_printf("%.200s %.200s", sts_strings_get(self->strings, parent->name), own);
  return sts_strings_add(self->strings, name ? name : own);
}

void sts_track_descriptors_resolve(StsTrackDescriptors *self) {
  for (guint i = 0; i < self->added->len; i++)
    read_descriptor(self, &g_array_index(self->added, Added, i));
  g_array_set_size(self->added, 0);
  g_string_chunk_clear(self->copies);
  for (guint i = 0; i < self->tracks->len; i++) {
    StsTrackDescriptor *track = g_ptr_array_index(self->tracks, i);
    const StsTrackDescriptor *above = track;

    for (guint depth = 0; above && above->scope == STS_SCOPE_GLOBAL && depth < MAX_NESTING; depth++)
      above = find_parent(self, above);
    if (above) {
      track->scope = above->scope;
      track->owner = above->owner;
    }
    if (track->is_counter)
      track->name = name_counter(self, track);
  }
}
