#include "sts-descriptors.h"

/* A table maps a descriptor to its opening * 2 + close-on-exec. Forks share the entries until one
 * side changes them. */
typedef struct {
  GHashTable *entries;
  gboolean shared;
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
  GArray *openings, *holders;
  GPtrArray *tables;
  GHashTable *of_process; /* pid → Table */
};

static void table_free(gpointer data) {
  g_hash_table_unref(((Table *)data)->entries);
  g_free(data);
}

StsDescriptors *sts_descriptors_new(StsCapture *capture) {
  StsDescriptors *self = g_new0(StsDescriptors, 1);

  self->capture = capture;
  self->openings = g_array_new(FALSE, FALSE, sizeof(StsOpening));
  self->holders = sts_states_new(sizeof(Holder));
  self->tables = g_ptr_array_new_with_free_func(table_free);
  self->of_process = g_hash_table_new(NULL, NULL);
  return self;
}

void sts_descriptors_free(StsDescriptors *self) {
  g_array_unref(self->openings);
  g_array_unref(self->holders);
  g_ptr_array_unref(self->tables);
  g_hash_table_unref(self->of_process);
  g_free(self);
}

static Table *add_table(StsDescriptors *self, Table *original) {
  Table *table = g_new0(Table, 1);

  table->entries = original ? g_hash_table_ref(original->entries) : g_hash_table_new(NULL, NULL);
  if (original)
    table->shared = original->shared = TRUE;
  g_ptr_array_add(self->tables, table);
  return table;
}

static void copy_entry(gpointer fd, gpointer entry, gpointer entries) {
  g_hash_table_insert(entries, fd, entry);
}

static GHashTable *writable_entries(Table *table) {
  if (table->shared) {
    g_autoptr(GHashTable) original = table->entries;
    table->entries = g_hash_table_new(NULL, NULL);
    table->shared = FALSE;
    g_hash_table_foreach(original, copy_entry, table->entries);
  }
  return table->entries;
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

StsOpening *sts_descriptors_get_opening(StsDescriptors *self, guint32 opening) {
  return &g_array_index(self->openings, StsOpening, opening);
}

guint32 sts_descriptors_add_opening(StsDescriptors *self, const StsOpening *opening) {
  g_array_append_vals(self->openings, opening, 1);
  return self->openings->len - 1;
}

static void set_entry(Table *table, gint32 fd, guint32 opening, gboolean close_on_exec) {
  g_hash_table_insert(writable_entries(table), GINT_TO_POINTER(fd),
                      GUINT_TO_POINTER(opening * 2 + !!close_on_exec));
}

guint32 sts_descriptors_find(StsDescriptors *self, StsThreadId thread, gint32 fd, gboolean *guessed) {
  Holder *holder = get_holder(self, thread);
  gpointer entry;

  if (g_hash_table_lookup_extended(holder->table->entries, GINT_TO_POINTER(fd), NULL, &entry))
    return GPOINTER_TO_UINT(entry) / 2;
  if (holder->settled_pid == 0 && holder->family &&
      g_hash_table_lookup_extended(holder->family->entries, GINT_TO_POINTER(fd), NULL, &entry)) {
    if (guessed)
      *guessed = TRUE;
    return GPOINTER_TO_UINT(entry) / 2;
  }
  guint32 opening = sts_descriptors_add_opening(self, &(StsOpening){.thread = thread, .fd = fd});
  set_entry(holder->table, fd, opening, FALSE);
  return opening;
}

void sts_descriptors_set(StsDescriptors *self, StsThreadId thread, gint32 fd, guint32 opening,
                         gboolean close_on_exec) {
  Holder *holder = get_holder(self, thread);

  set_entry(holder->table, fd, opening, close_on_exec);
  if (holder->family)
    set_entry(holder->family, fd, opening, close_on_exec);
}

static gboolean is_in_range(gpointer fd, gpointer entry, gpointer data) {
  const guint32 *range = data;

  return GPOINTER_TO_UINT(fd) >= range[0] && GPOINTER_TO_UINT(fd) <= range[1];
}

static void close_in_table(Table *table, guint32 first_fd, guint32 last_fd) {
  if (first_fd == last_fd)
    g_hash_table_remove(writable_entries(table), GUINT_TO_POINTER(first_fd));
  else
    g_hash_table_foreach_remove(writable_entries(table), is_in_range, (guint32[]){first_fd, last_fd});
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

static gboolean closes_on_exec(gpointer fd, gpointer entry, gpointer unused) {
  return GPOINTER_TO_UINT(entry) % 2 == 1;
}

void sts_descriptors_exec(StsDescriptors *self, StsThreadId thread) {
  Holder *holder = get_holder(self, thread);

  holder->family = NULL;
  g_hash_table_foreach_remove(writable_entries(holder->table), closes_on_exec, NULL);
}
