#include "sts-etl-gpu.h"

enum { RENDER, CLIENT_PAGING, SYSTEM_PAGING, PREEMPTION };

/* An engine is known by its name. All of these maps give STS_NO_ID for what they lack. */
struct _StsEtlGpu {
  StsEtlLog *log;
  StsEtlTasks *tasks;

  /* Handles, to the positions of the records that define them. The survey finds the first definitions, which
   * a rundown can give late, and the replay follows as handles are used again. */
  StsIdMap devices, contexts, queues, nodes;
  StsIdMap adapter_numbers;
  StsIdMap named_engines; /* the position of a context's definition → its engine */

  StsIdMap queued;       /* a context and a sequence number → the position of its queueing */
  StsIdMap last_queued;  /* a context or a hardware queue → the same, for its last packet */
  StsIdMap submitted;    /* a context and a submission's id → its position, until it is done */
  StsIdMap engines;      /* the position of a submission → its engine */
  StsIdMap inferred;     /* a context without a definition → its engine */
  StsIdMap last_ids;     /* the id of an engine's last submission → that engine */
  StsIdMap id_of_engine; /* the reverse */
  guint n_inferred;
  guint64 n_running;

  StsStringId last_engine; /* that completed a packet */
  StsTime last_completion;
  gboolean last_was_preempted;
};

typedef struct {
  guint64 context, id;
  guint32 type, sequence;
  gboolean was_preempted;
} Packet;

StsEtlGpu *sts_etl_gpu_new(StsEtlLog *log, StsEtlTasks *tasks) {
  StsEtlGpu *self = g_new(StsEtlGpu, 1);

  *self = (StsEtlGpu){log, tasks, .last_completion = STS_NO_TIME};
  return self;
}

void sts_etl_gpu_free(StsEtlGpu *self) {
  StsIdMap *maps[] = {&self->devices,         &self->contexts,      &self->queues,   &self->nodes,
                      &self->adapter_numbers, &self->named_engines, &self->queued,   &self->last_queued,
                      &self->submitted,       &self->engines,       &self->inferred, &self->last_ids,
                      &self->id_of_engine};

  for (gsize i = 0; i < G_N_ELEMENTS(maps); i++)
    sts_id_map_clear(maps[i]);
  g_free(self);
}

static const StsEtlRecord *look_up(const StsEtlGpu *self, const StsIdMap *map, guint64 key) {
  guint32 position = sts_id_map_get(map, key);

  return position == STS_NO_ID ? NULL : sts_etl_log_get(self->log, position);
}

/* The pointer that follows @n_pointers others and @n_bytes of other fields. */
static guint64 pointer_at(const StsEtlRecord *record, guint n_pointers, guint n_bytes) {
  StsBinary payload = sts_binary_from(sts_etl_payload(record), n_pointers * record->pointer_size + n_bytes);

  return sts_etl_take_pointer(&payload, record);
}

/* Of a context or of an engine's description. */
static guint32 node_of(const StsEtlRecord *record) {
  StsBinary payload = sts_binary_from(sts_etl_payload(record), record->pointer_size);

  return sts_binary_number(&payload, 4);
}

static void remember(StsEtlGpu *self, StsIdMap *map, guint64 key, gboolean replaces) {
  if (key != 0 && (replaces || sts_id_map_get(map, key) == STS_NO_ID))
    sts_id_map_set(map, key, self->log->position);
}

static void define(StsEtlGpu *self, const StsEtlRecord *record, gboolean replaces) {
  if (record->kind == STS_ETL_GPU_DEVICE) {
    remember(self, &self->devices, pointer_at(record, 2, 4), replaces);
  } else if (record->kind == STS_ETL_GPU_CONTEXT) {
    remember(self, &self->contexts, pointer_at(record, 1, 32), replaces);
  } else if (record->kind == STS_ETL_GPU_QUEUE) {
    /* The driver and the kernel each have a handle for it. */
    remember(self, &self->queues, pointer_at(record, 1, 0), replaces);
    remember(self, &self->queues, pointer_at(record, 2, 0), replaces);
  } else {
    remember(self, &self->nodes, sts_etl_key(pointer_at(record, 0, 0), node_of(record)), replaces);
  }
}

void sts_etl_gpu_survey(StsEtlGpu *self, const StsEtlRecord *record) {
  if (record->kind <= STS_ETL_GPU_NODE)
    define(self, record, FALSE);
  else if (record->kind == STS_ETL_GPU_QUEUED)
    sts_etl_tasks_see(self->tasks, record->tid, record->pid);
}

/* "3D", or the name that the driver gives it; "" if the trace has neither. */
static char *describe_node(const StsEtlGpu *self, guint64 adapter, guint32 node) {
  static const char *const types[] = {
      "",     "3D",      "Video Decode", "Video Encode", "Video Processing", "Scene Assembly",
      "Copy", "Overlay", "Crypto"};
  const StsEtlRecord *record = look_up(self, &self->nodes, sts_etl_key(adapter, node));

  if (!record)
    return g_strdup("");
  StsBinary payload = sts_binary_from(sts_etl_payload(record), record->pointer_size + 4);
  guint32 type = sts_binary_number(&payload, 4);
  g_autofree char *name = sts_etl_take_text(&payload);
  return *name || type >= G_N_ELEMENTS(types) ? g_steal_pointer(&name) : g_strdup(types[type]);
}

/* The names are not translated: programs match them. */
static StsStringId name_engine(StsEtlGpu *self, const StsEtlRecord *context) {
  const StsEtlRecord *device = look_up(self, &self->devices, pointer_at(context, 0, 0));
  guint64 adapter = device ? pointer_at(device, 1, 0) : 0;
  g_autofree char *kind = describe_node(self, adapter, node_of(context));
  g_autoptr(GString) name = g_string_new("GPU");

  if (device)
    g_string_append_printf(name, " %u", sts_id_map_number(&self->adapter_numbers, adapter));
  g_string_append_printf(name, *kind ? " engine %u (%s)" : " engine %u%s", node_of(context), kind);
  return sts_strings_add(self->log->capture->strings, name->str);
}

static guint64 find_context(const StsEtlGpu *self, guint64 handle) {
  const StsEtlRecord *queue = look_up(self, &self->queues, handle);

  return queue ? pointer_at(queue, 0, 0) : handle;
}

static StsStringId find_defined_engine(StsEtlGpu *self, guint64 context) {
  guint32 position = sts_id_map_get(&self->contexts, context);

  if (position == STS_NO_ID)
    return STS_NO_ID;
  if (sts_id_map_get(&self->named_engines, position) == STS_NO_ID)
    sts_id_map_set(&self->named_engines, position, name_engine(self, sts_etl_log_get(self->log, position)));
  return sts_id_map_get(&self->named_engines, position);
}

static StsStringId add_inferred_engine(StsEtlGpu *self) {
  g_autofree char *name = g_strdup_printf("GPU engine #%u (inferred)", ++self->n_inferred);

  return sts_strings_add(self->log->capture->strings, name);
}

/* Each engine numbers its submissions one after the other, whichever context they are from. A few may be
 * lost. */
static StsStringId infer_engine(StsEtlGpu *self, guint64 context, guint32 id) {
  enum { MAX_STEP = 8 };
  StsStringId before = sts_id_map_get(&self->inferred, context);

  if (before != STS_NO_ID && id - sts_id_map_get(&self->id_of_engine, before) <= MAX_STEP)
    return before;
  for (guint32 step = 1; step <= MAX_STEP; step++) {
    StsStringId engine = sts_id_map_get(&self->last_ids, id - step);
    if (engine != STS_NO_ID && sts_id_map_get(&self->id_of_engine, engine) == id - step)
      return engine;
  }
  return before != STS_NO_ID ? before : add_inferred_engine(self);
}

/* STS_NO_ID for a request to preempt whose engine is not known yet: those have numbers of their own. */
static StsStringId find_engine(StsEtlGpu *self, const StsEtlRecord *record, const Packet *packet) {
  guint64 context = find_context(self, packet->context);
  StsStringId engine = find_defined_engine(self, context);
  gboolean is_numbered = record->kind == STS_ETL_DMA_SUBMIT && packet->type != PREEMPTION;

  if (engine == STS_NO_ID) {
    engine = is_numbered ? infer_engine(self, context, packet->id) : sts_id_map_get(&self->inferred, context);
    if (engine == STS_NO_ID && record->kind == STS_ETL_QUEUE_SUBMIT)
      engine = add_inferred_engine(self);
    sts_id_map_set(&self->inferred, context, engine);
  }
  if (is_numbered) {
    sts_id_map_set(&self->last_ids, (guint32)packet->id, engine);
    sts_id_map_set(&self->id_of_engine, engine, packet->id);
  }
  return engine;
}

/* A request to preempt is done just after the packets that it stopped. */
static StsStringId find_preempted_engine(StsEtlGpu *self, const StsEtlRecord *submission, guint64 context) {
  gboolean follows = self->last_completion >= submission->time;
  StsStringId engine = follows ? self->last_engine : add_inferred_engine(self);

  if (!follows || self->last_was_preempted)
    sts_id_map_set(&self->inferred, context, engine);
  return engine;
}

static gboolean read_packet(const StsEtlRecord *record, Packet *packet) {
  enum { INTERRUPT_PREEMPTED = 2 };
  StsBinary payload = sts_etl_payload(record);

  *packet = (Packet){sts_etl_take_pointer(&payload, record)};
  if (record->kind >= STS_ETL_QUEUE_SUBMIT) {
    packet->id = sts_binary_number(&payload, 8);
    return !payload.failed;
  }
  sts_etl_skip_pointers(&payload, record, record->kind == STS_ETL_DMA_SUBMIT);
  packet->type = sts_binary_number(&payload, 4);
  if (record->kind != STS_ETL_GPU_QUEUED)
    packet->id = sts_binary_number(&payload, 8);
  packet->sequence = sts_binary_number(&payload, 4);
  if (record->kind == STS_ETL_DMA_INTERRUPT)
    packet->was_preempted = sts_binary_number(&payload, 4) == INTERRUPT_PREEMPTED;
  else if (record->kind == STS_ETL_DMA_RETIRE)
    packet->was_preempted = sts_binary_number(&payload, 4) != 0;
  return !payload.failed;
}

static void submit(StsEtlGpu *self, const StsEtlRecord *record, const Packet *packet) {
  sts_id_map_set(&self->submitted, sts_etl_key(packet->context, packet->id), self->log->position);
  sts_id_map_set(&self->engines, self->log->position, find_engine(self, record, packet));
  self->n_running++;
}

static const char *name_packet(const Packet *packet) {
  switch (packet->type) {
  case RENDER:
    return packet->was_preempted ? "Render (preempted)" : "Render";
  case CLIENT_PAGING:
  case SYSTEM_PAGING:
    return packet->was_preempted ? "Paging (preempted)" : "Paging";
  case PREEMPTION:
    return "Preemption";
  default:
    return "";
  }
}

/* The scheduler's thread submits a packet, so its owner is the one that queued it. With hardware scheduling
 * only the queue is known, and so the process. */
static void set_owner(const StsEtlGpu *self, const StsEtlRecord *submission, const Packet *packet,
                      StsTransferEvent *transfer) {
  gboolean is_exact = submission->kind == STS_ETL_DMA_SUBMIT;
  const StsEtlRecord *queueing =
      is_exact ? look_up(self, &self->queued, sts_etl_key(packet->context, packet->sequence))
               : look_up(self, &self->last_queued, find_context(self, packet->context));

  if (!queueing || packet->type == PREEMPTION || (is_exact && queueing->time > submission->time))
    return;
  transfer->tid = queueing->tid;
  if (is_exact)
    transfer->queued = queueing->time;
}

/* At its interrupt, or if that is missing, when it is retired. */
static void complete(StsEtlGpu *self, const StsEtlRecord *record, const Packet *packet) {
  guint64 key = sts_etl_key(packet->context, packet->id);
  guint32 position = sts_id_map_get(&self->submitted, key);

  if (position == STS_NO_ID)
    return;
  const StsEtlRecord *submission = sts_etl_log_get(self->log, position);
  StsStringId engine = sts_id_map_get(&self->engines, position);
  StsEvent event = sts_etl_event_at(STS_EVENT_WHOLE_PACKET, record->time);

  event.transfer = (StsTransferEvent){
      .start = submission->time,
      .queued = STS_NO_TIME,
      .tid = STS_NO_TID,
      .name = sts_strings_add(self->log->capture->strings, name_packet(packet)),
      .means = engine != STS_NO_ID ? engine : find_preempted_engine(self, submission, packet->context),
  };
  set_owner(self, submission, packet, &event.transfer);
  sts_importer_push(self->log->importer, &event);
  sts_id_map_set(&self->submitted, key, STS_NO_ID);
  self->n_running--;
  self->last_engine = event.transfer.means;
  self->last_completion = record->time;
  self->last_was_preempted = packet->was_preempted;
}

void sts_etl_gpu_replay(StsEtlGpu *self, const StsEtlRecord *record) {
  Packet packet;

  if (record->kind <= STS_ETL_GPU_NODE) {
    define(self, record, TRUE);
  } else if (!read_packet(record, &packet)) {
    self->log->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
  } else if (record->kind == STS_ETL_GPU_QUEUED) {
    remember(self, &self->queued, sts_etl_key(packet.context, packet.sequence), TRUE);
    remember(self, &self->last_queued, find_context(self, packet.context), TRUE);
  } else if (record->kind == STS_ETL_DMA_SUBMIT || record->kind == STS_ETL_QUEUE_SUBMIT) {
    submit(self, record, &packet);
  } else {
    complete(self, record, &packet);
  }
}

void sts_etl_gpu_finish(StsEtlGpu *self) {
  self->log->damage->counts[STS_DAMAGE_UNFINISHED_PACKETS] += self->n_running;
}
