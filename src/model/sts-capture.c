#include "sts-capture.h"

#include <glib/gi18n.h>

#include "sts-query-context.h"

static const StsColumn samples_schema[] = {
    STS_COLUMN(StsSamples, time),
    STS_COLUMN(StsSamples, thread),
    STS_COLUMN(StsSamples, stack),
    STS_COLUMN(StsSamples, core),
    {0},
};

static const StsColumn flows_schema[] = {STS_COLUMN(StsFlows, from), STS_COLUMN(StsFlows, to), {0}};

static GType get_item_type(GListModel *list) {
  return STS_TYPE_CHANNEL;
}

static guint get_n_items(GListModel *list) {
  return STS_CAPTURE(list)->channels->len;
}

static gpointer get_item(GListModel *list, guint position) {
  GPtrArray *channels = STS_CAPTURE(list)->channels;

  return position < channels->len ? g_object_ref(g_ptr_array_index(channels, position)) : NULL;
}

static void list_model_init(GListModelInterface *iface) {
  iface->get_item_type = get_item_type;
  iface->get_n_items = get_n_items;
  iface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(StsCapture, sts_capture, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

static void sts_capture_finalize(GObject *object) {
  StsCapture *self = STS_CAPTURE(object);

  g_ptr_array_unref(self->channels);
  g_ptr_array_unref(self->threads);
  g_ptr_array_unref(self->cores);
  g_ptr_array_unref(self->tracks);
  g_ptr_array_unref(self->warnings);
  g_array_unref(self->processes);
  g_array_unref(self->resources);
  sts_id_map_clear(&self->stems);
  sts_table_clear(&self->samples.table);
  sts_table_clear(&self->flows.table);
  if (!self->flows.table.summaries_borrowed) {
    sts_cells_free(self->flows.by_source);
    sts_cells_free(self->flows.by_target);
  }
  sts_arguments_clear(&self->arguments);
  sts_stacks_clear(&self->stacks);
  sts_strings_free(self->strings);
  g_clear_pointer(&self->file, g_bytes_unref);
  G_OBJECT_CLASS(sts_capture_parent_class)->finalize(object);
}

static void sts_capture_class_init(StsCaptureClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = sts_capture_finalize;
}

static void sts_capture_init(StsCapture *self) {
  self->warnings = g_ptr_array_new_with_free_func(g_free);
  self->strings = sts_strings_new();
  self->samples.table.schema = samples_schema;
  self->threads = g_ptr_array_new_with_free_func(g_object_unref);
  self->cores = g_ptr_array_new_with_free_func(g_object_unref);
  self->tracks = g_ptr_array_new_with_free_func(g_object_unref);
  self->channels = g_ptr_array_new();
  self->processes = g_array_new(FALSE, FALSE, sizeof(StsProcess));
  self->resources = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(StsResource)), 1);
  self->target = STS_NO_PROCESS;
  self->flows.table.schema = flows_schema;
  sts_arguments_init(&self->arguments);
  sts_stacks_init(&self->stacks);
}

StsCapture *sts_capture_new(void) {
  return g_object_new(STS_TYPE_CAPTURE, NULL);
}

static gpointer add_channel(StsCapture *self, GPtrArray *siblings, GType type, const char *name) {
  StsChannel *channel = g_object_new(type, NULL);

  channel->index = siblings->len;
  channel->name = sts_capture_string(self, sts_strings_add(self->strings, name));
  g_ptr_array_add(siblings, channel);
  return channel;
}

StsThread *sts_capture_add_thread(StsCapture *self, gint32 tid) {
  StsThread *thread = add_channel(self, self->threads, STS_TYPE_THREAD, "");

  thread->tid = tid;
  return thread;
}

StsTrack *sts_capture_add_track(StsCapture *self, StsChannelKind kind, const char *name) {
  StsTrack *track = add_channel(self, self->tracks, STS_TYPE_TRACK, name);

  track->channel.kind = kind;
  return track;
}

void sts_capture_ensure_cores(StsCapture *self, guint n_cores) {
  while (self->cores->len < MIN(n_cores, STS_MAX_CORES)) {
    g_autofree char *name = g_strdup_printf(_("Core %u"), self->cores->len);
    add_channel(self, self->cores, STS_TYPE_CORE, name);
  }
}

void sts_capture_add_sample(StsCapture *self, StsTime time, StsThreadId thread, StsStackId stack,
                            guint16 core) {
  StsSamples *samples = &self->samples;
  guint32 row = sts_table_append(&samples->table);

  samples->time[row] = time;
  samples->thread[row] = thread;
  samples->stack[row] = stack;
  samples->core[row] = core;
  if (sts_is_thread(thread))
    sts_row_index_add(&sts_capture_thread(self, thread)->samples, row);
}

typedef struct {
  const GPtrArray *channels;
  GFunc func;
  gpointer data;
} Spreading;

static void visit_channels(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Spreading *spreading = data;

  for (guint32 i = first; i < end; i++)
    spreading->func(g_ptr_array_index(spreading->channels, i), spreading->data);
}

void sts_capture_spread(const StsCapture *self, const GPtrArray *channels, GFunc func, gpointer data) {
  static const StsMapMerge how = {0, visit_channels};

  sts_query_context_map(NULL, channels->len, self->counts.events, 0, &how,
                        &(Spreading){channels, func, data});
}

static void seal_channel(gpointer channel, gpointer capture) {
  StsChannelKind kind = ((StsChannel *)channel)->kind;

  if (kind == STS_CHANNEL_THREAD)
    sts_thread_seal(channel);
  else if (kind == STS_CHANNEL_CORE)
    sts_core_seal(channel, ((StsCapture *)capture)->range.end);
  else
    sts_track_seal(channel);
}

static void list_track(StsCapture *self, StsTrack *track) {
  guint32 n_items = track->items.table.n_rows, n_values = track->counter.table.n_rows;
  if (n_items == 0 && n_values == 0)
    return;
  g_ptr_array_add(self->channels, track);
  self->counts.counter_values += n_values;
  if (track->channel.kind == STS_CHANNEL_MARKER) {
    self->counts.markers += n_items;
    sts_row_index_add(&sts_capture_thread(self, track->thread)->marker_tracks, track->channel.index);
  } else if (track->channel.kind == STS_CHANNEL_GPU) {
    self->counts.gpu_packets += n_items;
  } else if (track->channel.kind == STS_CHANNEL_DISK_READ || track->channel.kind == STS_CHANNEL_DISK_WRITE) {
    self->counts.disk_requests += n_items;
  }
}

void sts_capture_seal(StsCapture *self) {
  sts_capture_spread(self, self->threads, seal_channel, self);
  sts_capture_spread(self, self->cores, seal_channel, self);
  sts_capture_spread(self, self->tracks, seal_channel, self);
  for (guint i = 0; i < self->threads->len; i++) {
    StsThread *thread = sts_capture_thread(self, i);
    self->counts.file_operations += thread->file_operations.table.n_rows;
    g_ptr_array_add(self->channels, thread);
  }
  for (guint i = 0; i < self->cores->len; i++) {
    StsCore *core = sts_capture_core(self, i);
    if (core->slices.table.n_rows > 0)
      g_ptr_array_add(self->channels, core);
  }
  for (guint i = 0; i < self->tracks->len; i++)
    list_track(self, sts_capture_track(self, i));
  self->counts.samples = self->samples.table.n_rows;
  sts_table_trim(&self->samples.table);
  sts_arguments_trim(&self->arguments);
  sts_stacks_seal(&self->stacks);
}

guint32 sts_capture_search_samples(const StsCapture *self, const StsThread *thread, StsTime time) {
  return sts_times_find_near(self->samples.time, self->samples.table.n_rows, thread->samples.row, 0,
                             thread->samples.table.n_rows, G_MAXINT32, (StsRange){time, time});
}

void sts_capture_add_flow(StsCapture *self, StsFlowEnd from, StsFlowEnd to) {
  guint32 row = sts_table_append(&self->flows.table);

  self->flows.from[row] = from;
  self->flows.to[row] = to;
}

static inline gint64 get_item_key(StsFlowEnd end) {
  return (gint64)sts_id_pair(end.track, end.row);
}

static guint32 *order_flows(const StsFlowEnd *ends, guint32 n_rows, gboolean by_item) {
  sts_autocells gint64 *keys = sts_cells_new(n_rows, sizeof *keys);
  guint32 *rows = sts_cells_new(n_rows, sizeof *rows);

  for (guint32 row = 0; row < n_rows; row++) {
    keys[row] = by_item ? get_item_key(ends[row]) : ends[row].time;
    rows[row] = row;
  }
  sts_sort_rows(rows, n_rows, keys, NULL);
  return rows;
}

void sts_capture_seal_flows(StsCapture *self) {
  StsFlows *flows = &self->flows;
  guint32 n_rows = flows->table.n_rows;

  if (n_rows == 0 || flows->table.summaries_borrowed)
    return;
  if (!flows->table.borrowed) {
    sts_autocells guint32 *by_time = order_flows(flows->from, n_rows, FALSE);
    sts_table_keep(&flows->table, by_time, n_rows);
  }
  flows->by_source = order_flows(flows->from, n_rows, TRUE);
  flows->by_target = order_flows(flows->to, n_rows, TRUE);
}

/* Rows that rise strictly, by item and then by number, cannot repeat, so none is missing either. */
gboolean sts_flows_check_order(const StsFlows *self, const StsFlowEnd *ends, const guint32 *rows) {
  gint64 last_key = -1;

  for (guint32 i = 0; i < self->table.n_rows; i++) {
    if (rows[i] >= self->table.n_rows)
      return FALSE;
    gint64 key = get_item_key(ends[rows[i]]);
    if (key < last_key || (i > 0 && key == last_key && rows[i] <= rows[i - 1]))
      return FALSE;
    last_key = key;
  }
  return TRUE;
}

StsTracer sts_capture_get_tracer(const StsCapture *self) {
  static const struct {
    const char *format;
    StsTracer tracer;
  } tracers[] = {
      {"perf-data", STS_TRACER_PERF},    {"perf-script", STS_TRACER_PERF},
      {"perfetto", STS_TRACER_PERFETTO}, {"systrace", STS_TRACER_ATRACE},
      {"strace", STS_TRACER_STRACE},     {"trace-event-json", STS_TRACER_PROGRAM},
      {"etl", STS_TRACER_ETW},           {"stallscope", STS_TRACER_STALLSCOPE},
  };

  for (gsize i = 0; i < G_N_ELEMENTS(tracers); i++)
    if (g_strcmp0(self->format, tracers[i].format) == 0)
      return tracers[i].tracer;
  return STS_TRACER_FTRACE;
}
