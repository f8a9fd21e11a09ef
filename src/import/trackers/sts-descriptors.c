#include "sts-descriptors.h"

#include "sts-range-map.h"

/* The open file behind each descriptor. */
typedef struct {
  StsRangeMap lasting, closed_on_exec;
} Table;

typedef struct {
  /* A fork does not say whether it made a thread or a process. The child starts with a copy, and
   * gives it up for its process's table once its process id shows. */
  Table *table;
  gint32 settled_pid;
  /* What the thread's relatives have open, for captures in which that id never shows. */
  Table *family;
} Holder;

struct _StsDescriptors {
  StsCapture *capture;
  GArray *open_files, *holders;
  GPtrArray *tables;
  GHashTable *of_process; /* pid → Table */
};

static void table_free(gpointer data) {
  sts_range_map_clear(&((Table *)data)->lasting);
  sts_range_map_clear(&((Table *)data)->closed_on_exec);
  g_free(data);
}

StsDescriptors *sts_descriptors_new(StsCapture *capture) {
  StsDescriptors *self = g_new0(StsDescriptors, 1);

  self->capture = capture;
  self->open_files = g_array_new(FALSE, FALSE, sizeof(StsOpenFile));
  self->holders = sts_states_new(sizeof(Holder));
  self->tables = g_ptr_array_new_with_free_func(table_free);
  self->of_process = g_hash_table_new(sts_hash_direct, NULL);
  return self;
}

void sts_descriptors_free(StsDescriptors *self) {
  g_array_unref(self->open_files);
  g_array_unref(self->holders);
  g_ptr_array_unref(self->tables);
  g_hash_table_unref(self->of_process);
  g_free(self);
}

static Table *add_table(StsDescriptors *self, Table *original) {
  Table *table = g_new0(Table, 1);

  if (original)
    *table = (Table){sts_range_map_copy(&original->lasting), sts_range_map_copy(&original->closed_on_exec)};
  g_ptr_array_add(self->tables, table);
  return table;
}

static Holder *get_holder(StsDescriptors *self, StsThreadId id) {
  Holder *holder = sts_states_get(self->holders, sizeof(Holder), id);
  gint32 pid = sts_capture_thread(self->capture, id)->pid;

  if (pid != STS_NO_PID && pid != holder->settled_pid) {
    Table *of_process = g_hash_table_lookup(self->of_process, GINT_TO_POINTER(pid));
    holder->table = of_process ? of_process : holder->table ? holder->table : add_table(self, NULL);
    holder->settled_pid = pid;
    g_hash_table_insert(self->of_process, GINT_TO_POINTER(pid), holder->table);
  }
  if (!holder->table)
    holder->table = add_table(self, NULL);
  return holder;
}

StsOpenFile *sts_descriptors_get_open_file(StsDescriptors *self, guint32 open_file) {
  return &g_array_index(self->open_files, StsOpenFile, open_file);
}

guint32 sts_descriptors_add_open_file(StsDescriptors *self, const StsOpenFile *open_file) {
  g_array_append_vals(self->open_files, open_file, 1);
  return self->open_files->len - 1;
}

static const StsRangeEntry *find_entry(const Table *table, guint32 fd) {
  const StsRangeEntry *entry = sts_range_map_find(&table->lasting, fd);

  return entry ? entry : sts_range_map_find(&table->closed_on_exec, fd);
}

static void set_entry(Table *table, guint32 fd, guint32 open_file, gboolean close_on_exec) {
  StsRangeMap *other = close_on_exec ? &table->lasting : &table->closed_on_exec;
  StsRangeEntry entry = {fd, (guint64)fd + 1, open_file};

  if (sts_range_map_find(other, fd))
    sts_range_map_remove(other, entry.start, entry.end);
  sts_range_map_set(close_on_exec ? &table->closed_on_exec : &table->lasting, &entry);
}

guint32 sts_descriptors_find(StsDescriptors *self, StsThreadId thread, gint32 fd, gboolean *guessed) {
  Holder *holder = get_holder(self, thread);
  const StsRangeEntry *entry = find_entry(holder->table, fd);

  if (entry)
    return entry->number;
  if (holder->settled_pid == 0 && holder->family && (entry = find_entry(holder->family, fd))) {
    if (guessed)
      *guessed = TRUE;
    return entry->number;
  }
  guint32 open_file = sts_descriptors_add_open_file(self, &(StsOpenFile){.thread = thread, .fd = fd});
  set_entry(holder->table, fd, open_file, FALSE);
  return open_file;
}

void sts_descriptors_set(StsDescriptors *self, StsThreadId thread, gint32 fd, guint32 open_file,
                         gboolean close_on_exec) {
  Holder *holder = get_holder(self, thread);

  set_entry(holder->table, fd, open_file, close_on_exec);
  if (holder->family)
    set_entry(holder->family, fd, open_file, close_on_exec);
}

static void close_in_table(Table *table, guint32 first_fd, guint32 last_fd) {
  if (first_fd > last_fd)
    return;
  sts_range_map_remove(&table->lasting, first_fd, (guint64)last_fd + 1);
  sts_range_map_remove(&table->closed_on_exec, first_fd, (guint64)last_fd + 1);
}

void sts_descriptors_close(StsDescriptors *self, StsThreadId thread, guint32 first_fd, guint32 last_fd) {
  Holder *holder = get_holder(self, thread);

  close_in_table(holder->table, first_fd, last_fd);
  if (holder->family)
    close_in_table(holder->family, first_fd, last_fd);
}

void sts_descriptors_fork(StsDescriptors *self, StsThreadId parent, StsThreadId child) {
  Holder *holder = get_holder(self, parent);

  if (!holder->family)
    holder->family = add_table(self, NULL);
  Holder inherited = {.table = add_table(self, holder->table), .family = holder->family};
  *(Holder *)sts_states_get(self->holders, sizeof(Holder), child) = inherited;
  /* An earlier process may have had this id. */
  g_hash_table_remove(self->of_process, GINT_TO_POINTER(sts_capture_thread(self->capture, child)->tid));
}

void sts_descriptors_exec(StsDescriptors *self, StsThreadId thread) {
  Holder *holder = get_holder(self, thread);

  holder->family = NULL;
  sts_range_map_clear(&holder->table->closed_on_exec);
}
