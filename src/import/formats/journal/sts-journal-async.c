#include "sts-journal-async.h"

static const struct {
  const char *call;
  StsCallAction action;
} kinds[STS_N_ASYNC_KINDS] = {
    [STS_ASYNC_URING_READ] = {"io_uring read", STS_CALL_READ},
    [STS_ASYNC_URING_WRITE] = {"io_uring write", STS_CALL_WRITE},
    [STS_ASYNC_URING_SYNC] = {"io_uring sync", STS_CALL_SYNC},
    [STS_ASYNC_AIO_READ] = {"aio read", STS_CALL_READ},
    [STS_ASYNC_AIO_WRITE] = {"aio write", STS_CALL_WRITE},
    [STS_ASYNC_AIO_SYNC] = {"aio sync", STS_CALL_SYNC},
};

typedef struct {
  guint64 key;
  StsTime start;
  gint32 tid, pid;
  StsStringId path;
  StsAsyncKind kind;
  guint32 n_process_ends; /* of all processes, before it began */
} Operation;

struct _StsJournalAsync {
  StsImporter *importer;
  GHashTable *pending; /* a set of Operation, by key */
  StsIdMap last_ends;  /* pid → n_process_ends, once it last ended */
  guint32 n_process_ends;
  StsIdMap n_on_files,
      last_paths; /* by thread: how many of those pending have a path, and the latest one's */
};

static guint hash_operation(gconstpointer operation) {
  return (guint)sts_hash_id(((const Operation *)operation)->key);
}

static guint32 count_on_files(const StsJournalAsync *self, gint32 tid) {
  guint32 count = sts_id_map_get(&self->n_on_files, (guint32)tid);

  return count == STS_NO_ID ? 0 : count;
}

static void add_to_count(StsJournalAsync *self, const Operation *operation, int change) {
  if (operation->path != STS_NO_STRING)
    sts_id_map_set(&self->n_on_files, (guint32)operation->tid, count_on_files(self, operation->tid) + change);
}

StsStringId sts_journal_async_find_path(const StsJournalAsync *self, gint32 tid) {
  return count_on_files(self, tid) > 0 ? sts_id_map_get(&self->last_paths, (guint32)tid) : STS_NO_STRING;
}

StsJournalAsync *sts_journal_async_new(StsImporter *importer) {
  StsJournalAsync *self = g_new0(StsJournalAsync, 1);

  self->importer = importer;
  self->pending = g_hash_table_new_full(hash_operation, g_int64_equal, g_free, NULL);
  return self;
}

void sts_journal_async_free(StsJournalAsync *self) {
  g_hash_table_unref(self->pending);
  sts_id_map_clear(&self->last_ends);
  sts_id_map_clear(&self->n_on_files);
  sts_id_map_clear(&self->last_paths);
  g_free(self);
}

/* One without a path is on a registered descriptor, which may be no file. */
static void give_up(StsJournalAsync *self, const Operation *operation) {
  sts_importer_get_damage(self->importer)->counts[STS_DAMAGE_UNFINISHED_CALLS] +=
      operation->path != STS_NO_STRING;
}

static void push(StsJournalAsync *self, const Operation *operation, StsTime end, gint64 bytes, guint8 flags) {
  StsStrings *strings = sts_importer_get_capture(self->importer)->strings;
  StsCallAction action = kinds[operation->kind].action;
  StsEvent event = STS_EVENT_INIT;

  event.type = STS_EVENT_WHOLE_CALL;
  event.time = MAX(end, operation->start);
  event.transfer = (StsTransferEvent){.start = operation->start,
                                      .bytes = action == STS_CALL_SYNC ? -1 : bytes,
                                      .tid = operation->tid,
                                      .name = operation->path,
                                      .means = sts_strings_add(strings, kinds[operation->kind].call),
                                      .flags = flags | (action == STS_CALL_READ ? 0 : STS_ITEM_WRITE)};
  if (operation->path != STS_NO_STRING)
    sts_importer_push(self->importer, &event);
}

/* A key comes again before its end if the program takes libaio's results without a system call. */
gboolean sts_journal_async_begin(StsJournalAsync *self, const StsAsyncRecord *record, StsStringId path) {
  Operation operation = {record->key,  (StsTime)record->head.time, record->head.tid, record->head.pid, path,
                         record->kind, self->n_process_ends};
  const Operation *earlier = g_hash_table_lookup(self->pending, &operation);

  if (record->kind >= STS_N_ASYNC_KINDS || record->head.tid <= 0)
    return FALSE;
  if (earlier) {
    give_up(self, earlier);
    add_to_count(self, earlier, -1);
  }
  add_to_count(self, &operation, 1);
  if (path != STS_NO_STRING)
    sts_id_map_set(&self->last_paths, (guint32)operation.tid, path);
  g_hash_table_add(self->pending, g_memdup2(&operation, sizeof operation));
  return TRUE;
}

/* One that began before the recording is not known. */
gboolean sts_journal_async_end(StsJournalAsync *self, const StsAsyncRecord *record, StsStringId path) {
  Operation *operation = g_hash_table_lookup(self->pending, &(Operation){record->key});

  if (record->outcome > STS_ASYNC_UNSEEN || record->result > G_MAXINT32)
    return FALSE;
  if (!operation)
    return TRUE;
  add_to_count(self, operation, -1);
  if (path != STS_NO_STRING)
    operation->path = path;
  if (record->outcome == STS_ASYNC_DONE)
    push(self, operation, (StsTime)record->head.time, record->result, 0);
  else if (record->outcome == STS_ASYNC_UNSEEN)
    give_up(self, operation);
  g_hash_table_remove(self->pending, operation);
  return TRUE;
}

static gboolean lose_operation(gpointer operation, gpointer unused, gpointer self) {
  give_up(self, operation);
  return TRUE;
}

void sts_journal_async_lose(StsJournalAsync *self) {
  g_hash_table_foreach_remove(self->pending, lose_operation, self);
  sts_id_map_clear(&self->n_on_files);
}

void sts_journal_async_end_process(StsJournalAsync *self, gint32 pid) {
  sts_id_map_set(&self->last_ends, (guint32)pid, ++self->n_process_ends);
}

static int compare_operations(gconstpointer left, gconstpointer right) {
  const Operation *a = left, *b = right;

  return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                              : (a->key > b->key) - (a->key < b->key);
}

void sts_journal_async_finish(StsJournalAsync *self, StsTime end) {
  g_autoptr(GList) operations = g_list_sort(g_hash_table_get_keys(self->pending), compare_operations);

  for (const GList *link = operations; link; link = link->next) {
    const Operation *operation = link->data;
    guint32 last_end = sts_id_map_get(&self->last_ends, (guint32)operation->pid);
    if (last_end != STS_NO_ID && last_end > operation->n_process_ends)
      give_up(self, operation);
    else
      push(self, operation, end, -1, STS_ITEM_OPEN);
  }
}
