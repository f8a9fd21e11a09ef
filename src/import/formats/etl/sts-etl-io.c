#include "sts-etl-io.h"

#include "sts-tracker.h"

/* One record that names a file. A key can mean one file after another. */
typedef struct {
  const StsEtlRecord *record;
  StsBinary text;
  StsStringId path; /* read once it is needed */
  guint32 next;     /* of the same key */
} Name;

/* The start of a file operation or of an opening. */
typedef struct {
  guint64 irp, object, key;
  gint32 tid;
  gboolean is_paging;
  StsBinary rest;
} Call;

/* An IRP's address is used again as soon as its operation is done. */
typedef struct {
  const StsEtlRecord *record; /* NULL while it has none */
  StsStringId path;
  gint32 tid;
} Irp;

struct _StsEtlIo {
  StsEtlLog *log;
  StsEtlTasks *tasks;
  const StsEtlPaths *paths;
  GArray *names, *irps;
  StsIdMap current_names, last_names; /* by key; the first as of the replay's position */
  StsIdMap opened_names;              /* by file object */
  StsIdMap irp_numbers;
  StsIdMap outer_irps; /* tid → the IRP of its last operation that was not paging */
  gboolean has_ends;
};

StsEtlIo *sts_etl_io_new(StsEtlLog *log, StsEtlTasks *tasks, const StsEtlPaths *paths) {
  StsEtlIo *self = g_new(StsEtlIo, 1);

  *self = (StsEtlIo){log, tasks, paths, g_array_new(FALSE, FALSE, sizeof(Name)),
                     g_array_new(FALSE, TRUE, sizeof(Irp))};
  return self;
}

void sts_etl_io_free(StsEtlIo *self) {
  g_array_unref(self->names);
  g_array_unref(self->irps);
  sts_id_map_clear(&self->current_names);
  sts_id_map_clear(&self->last_names);
  sts_id_map_clear(&self->opened_names);
  sts_id_map_clear(&self->irp_numbers);
  sts_id_map_clear(&self->outer_irps);
  g_free(self);
}

static Name *name_at(const StsEtlIo *self, guint32 number) {
  return number == STS_NO_ID ? NULL : &g_array_index(self->names, Name, number);
}

static guint32 add_name(StsEtlIo *self, const StsEtlRecord *record, StsBinary text) {
  g_array_append_vals(self->names, &(Name){record, text, STS_NO_STRING, STS_NO_ID}, 1);
  return self->names->len - 1;
}

static StsStringId path_of(const StsEtlIo *self, Name *name) {
  if (name && name->path == STS_NO_STRING)
    name->path = sts_etl_paths_read(self->paths, name->text, self->log->capture->strings);
  return name ? name->path : STS_NO_STRING;
}

static void survey_name(StsEtlIo *self, const StsEtlRecord *record) {
  StsBinary payload = sts_etl_payload(record);
  guint64 key = sts_etl_take_pointer(&payload, record);

  if (!sts_etl_log_check(self->log, &payload))
    return;
  guint32 number = add_name(self, record, payload), last = sts_id_map_get(&self->last_names, key);
  if (last == STS_NO_ID)
    sts_id_map_set(&self->current_names, key, number);
  else
    name_at(self, last)->next = number;
  sts_id_map_set(&self->last_names, key, number);
}

/* A creation names what follows it, a deletion what came before, and a rundown both. */
static StsStringId find_path(StsEtlIo *self, guint64 key, StsTime time) {
  Name *name = name_at(self, sts_id_map_get(&self->current_names, key));

  if (!name)
    return STS_NO_STRING;
  while (name->next != STS_NO_ID && name_at(self, name->next)->record->time <= time) {
    sts_id_map_set(&self->current_names, key, name->next);
    name = name_at(self, name->next);
  }
  if (name->record->kind == STS_ETL_NAME_DELETE && name->record->time < time)
    name = name_at(self, name->next);
  return name && (name->record->kind != STS_ETL_NAME_CREATE || name->record->time <= time)
             ? path_of(self, name)
             : STS_NO_STRING;
}

/* Windows 8 moved the thread's id from before the file to after it. */
static Call read_call(const StsEtlRecord *record) {
  enum { IRP_PAGING_IO = 2 };
  gboolean moves_data = record->kind == STS_ETL_FILE_READ || record->kind == STS_ETL_FILE_WRITE;
  StsBinary payload = sts_binary_from(sts_etl_payload(record), moves_data ? sizeof(guint64) : 0);
  Call call = {.irp = sts_etl_take_pointer(&payload, record)};

  if (record->version < 3)
    call.tid = (gint32)sts_etl_take_pointer(&payload, record);
  call.object = sts_etl_take_pointer(&payload, record);
  if (record->kind != STS_ETL_FILE_CREATE)
    call.key = sts_etl_take_pointer(&payload, record);
  if (record->version >= 3)
    call.tid = (gint32)sts_binary_number(&payload, 4);
  if (moves_data) {
    sts_binary_take(&payload, 4); /* the bytes that were asked for */
    call.is_paging = (sts_binary_number(&payload, 4) & IRP_PAGING_IO) != 0;
  }
  if (call.tid <= 0)
    call.tid = record->tid;
  call.rest = payload;
  return call;
}

/* Up to Windows 7, the header of the completion names the thread that issued the request. */
static gboolean read_request(const StsEtlIo *self, const StsEtlRecord *record, StsTransferEvent *request,
                             guint32 *disk, guint64 *key) {
  StsBinary payload = sts_etl_payload(record);
  guint64 ticks;

  *request = (StsTransferEvent){.flags = record->kind == STS_ETL_DISK_READ ? 0 : STS_ITEM_WRITE};
  *disk = sts_binary_number(&payload, 4);
  *key = 0;
  sts_binary_take(&payload, 4); /* the IRP's flags */
  if (record->kind == STS_ETL_DISK_FLUSH) {
    ticks = sts_binary_number(&payload, 8);
    sts_etl_skip_pointers(&payload, record, 1);
  } else {
    request->bytes = (gint64)sts_binary_number(&payload, 4);
    sts_binary_take(&payload, 12); /* where on the disk */
    *key = sts_etl_take_pointer(&payload, record);
    sts_etl_skip_pointers(&payload, record, 1);
    ticks = sts_binary_number(&payload, 8);
  }
  request->tid = record->version >= 3 ? (gint32)sts_binary_number(&payload, 4) : record->tid;

  StsTime duration = sts_etl_file_duration(sts_etl_log_file(self->log, record->file), ticks);
  if (payload.failed || duration == STS_NO_TIME)
    return FALSE;
  request->start = record->time - duration;
  return TRUE;
}

void sts_etl_io_survey(StsEtlIo *self, const StsEtlRecord *record) {
  StsTransferEvent request;
  guint32 disk;
  guint64 key;

  if (record->kind <= STS_ETL_DISK_FLUSH) {
    if (read_request(self, record, &request, &disk, &key))
      sts_etl_tasks_mention(self->tasks, request.tid, request.tid == record->tid ? record->pid : STS_NO_PID);
  } else if (record->kind <= STS_ETL_NAME_ALIVE) {
    survey_name(self, record);
  } else if (record->kind == STS_ETL_FILE_DONE) {
    self->has_ends = TRUE;
  } else if (record->kind != STS_ETL_FILE_CREATE) {
    gint32 tid = read_call(record).tid;
    sts_etl_tasks_mention(self->tasks, tid, tid == record->tid ? record->pid : STS_NO_PID);
  }
}

static void push_request(StsEtlIo *self, const StsEtlRecord *record) {
  StsEvent event = sts_etl_event_at(STS_EVENT_WHOLE_REQUEST, record->time);
  guint32 disk;
  guint64 key;
  char name[16];

  if (!read_request(self, record, &event.transfer, &disk, &key)) {
    self->log->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS]++;
    return;
  }
  /* Not translated: programs match it. */
  g_snprintf(name, sizeof name, "Disk %u", disk);
  event.transfer.means = sts_strings_add(self->log->capture->strings, name);
  event.transfer.name = find_path(self, key, record->time);
  sts_importer_push(self->log->importer, &event);
}

static Irp *get_irp(StsEtlIo *self, guint64 address) {
  guint32 number = sts_id_map_number(&self->irp_numbers, address);

  return sts_states_get(self->irps, sizeof(Irp), number);
}

static gboolean is_file(const char *path) {
  static const char *const devices[] = {"\\Device\\NamedPipe", "\\Device\\Mailslot", "\\Device\\Afd",
                                        "\\Device\\ConDrv", "\\Device\\Null"};

  for (gsize i = 0; i < G_N_ELEMENTS(devices); i++)
    if (g_ascii_strncasecmp(path, devices[i], strlen(devices[i])) == 0)
      return FALSE;
  return TRUE;
}

static StsStringId name_file(StsEtlIo *self, const Call *call, StsTime time) {
  StsStringId path = find_path(self, call->key, time);

  if (path == STS_NO_STRING)
    path = path_of(self, name_at(self, sts_id_map_get(&self->opened_names, call->object)));
  if (path != STS_NO_STRING)
    return path;
  g_autofree char *stand_in = g_strdup_printf("file 0x%" G_GINT64_MODIFIER "x", call->key);
  return sts_strings_add(self->log->capture->strings, stand_in);
}

/* The cache fills itself by paging, within the operation that needs it. */
static gboolean is_within_operation(const StsEtlIo *self, const Call *call) {
  guint32 number = call->is_paging ? sts_id_map_get(&self->outer_irps, call->tid) : STS_NO_ID;
  const Irp *outer = number != STS_NO_ID ? &g_array_index(self->irps, Irp, number) : NULL;

  return outer && outer->record && outer->tid == call->tid;
}

static void start_operation(StsEtlIo *self, const StsEtlRecord *record) {
  enum { CREATE_OPTIONS_SIZE = 12 };
  Call call = read_call(record);

  if (!sts_etl_log_check(self->log, &call.rest))
    return;
  Irp *irp = get_irp(self, call.irp);
  /* The kernel's logger and the file provider can both tell of one operation. */
  if (irp->record && irp->record->kind == record->kind && irp->tid == call.tid &&
      memcmp(irp->record->data, record->data, MIN(irp->record->size, record->size)) == 0)
    return;
  self->log->damage->counts[STS_DAMAGE_UNFINISHED_CALLS] += irp->record != NULL;
  irp->record = NULL;
  if (record->kind == STS_ETL_FILE_CREATE) {
    sts_id_map_set(&self->opened_names, call.object,
                   add_name(self, record, sts_binary_from(call.rest, CREATE_OPTIONS_SIZE)));
    return;
  }
  if (!self->has_ends) {
    self->log->damage->counts[STS_DAMAGE_UNFINISHED_CALLS]++;
    return;
  }
  StsStringId path = name_file(self, &call, record->time);
  if (is_within_operation(self, &call) || !is_file(sts_capture_string(self->log->capture, path)))
    return;
  *irp = (Irp){record, path, call.tid};
  if (!call.is_paging)
    sts_id_map_set(&self->outer_irps, call.tid, sts_id_map_get(&self->irp_numbers, call.irp));
}

static void push_operation(StsEtlIo *self, const Irp *irp, StsTime end, gint64 bytes, StsItemFlags flags) {
  StsEtlKind kind = irp->record->kind;
  const char *call = kind == STS_ETL_FILE_READ ? "read" : kind == STS_ETL_FILE_WRITE ? "write" : "flush";
  StsEvent event = sts_etl_event_at(STS_EVENT_WHOLE_CALL, end);

  event.transfer = (StsTransferEvent){
      .start = irp->record->time,
      .bytes = kind == STS_ETL_FILE_FLUSH ? -1 : bytes,
      .tid = irp->tid,
      .name = irp->path,
      .means = sts_strings_add(self->log->capture->strings, call),
      .flags = flags | (kind == STS_ETL_FILE_READ ? 0 : STS_ITEM_WRITE),
  };
  sts_importer_push(self->log->importer, &event);
}

static void end_operation(StsEtlIo *self, const StsEtlRecord *record) {
  static const guint32 first_error = 0xc0000000, end_of_file = 0xc0000011, retry_as_irp = 0xc01c0004;
  StsBinary payload = sts_etl_payload(record);
  guint32 number = sts_id_map_get(&self->irp_numbers, sts_etl_take_pointer(&payload, record));
  guint32 bytes = sts_etl_take_pointer(&payload, record), status = sts_binary_number(&payload, 4);

  if (!sts_etl_log_check(self->log, &payload) || number == STS_NO_ID)
    return;
  Irp *irp = &g_array_index(self->irps, Irp, number);
  if (irp->record && status != retry_as_irp)
    push_operation(self, irp, record->time,
                   status < first_error    ? (gint64)bytes
                   : status == end_of_file ? 0
                                           : -1,
                   0);
  irp->record = NULL;
}

void sts_etl_io_replay(StsEtlIo *self, const StsEtlRecord *record) {
  if (record->kind <= STS_ETL_DISK_FLUSH)
    push_request(self, record);
  else if (record->kind == STS_ETL_FILE_DONE)
    end_operation(self, record);
  else if (record->kind >= STS_ETL_FILE_CREATE)
    start_operation(self, record);
}

void sts_etl_io_finish(StsEtlIo *self) {
  for (guint i = 0; i < self->irps->len; i++) {
    const Irp *irp = &g_array_index(self->irps, Irp, i);
    if (irp->record && sts_etl_tasks_find(self->tasks, irp->tid))
      push_operation(self, irp, self->log->range.end, -1, STS_ITEM_OPEN);
    else if (irp->record)
      self->log->damage->counts[STS_DAMAGE_UNFINISHED_CALLS]++;
  }
}
