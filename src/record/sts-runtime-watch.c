#include "sts-runtime-watch.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "sts-helper-order.h"
#include "sts-list-watch.h"
#include "sts-runtime-table.h"
#include "sts-table-watch.h"

enum { MAX_BINARIES = 1 << 16 };

typedef struct {
  const StsRuntime *runtime; /* NULL for most */
  StsRuntimePlan plan;
  GElf_Phdr code;
  GHashTable *variables; /* those that its live reader needs, or NULL */
} Binary;

typedef struct {
  const StsRuntime *runtime;
  StsRuntimeOrder order;
} Process;

struct _StsRuntimeWatch {
  GHashTable *binaries;  /* by their stamps, as names */
  GHashTable *processes; /* by pid; only those with a runtime */
  GHashTable *unsent;    /* the pids whose plans the helper lacks */
  gboolean is_awaited;   /* the helper pauses */
  StsLiveOutput output;
  StsTableWatch *tables;
  StsListWatch *lists;
};

static void binary_free(gpointer binary) {
  g_clear_pointer(&((Binary *)binary)->variables, g_hash_table_unref);
  g_free(binary);
}

StsRuntimeWatch *sts_runtime_watch_new(StsProcessRoots *roots) {
  StsRuntimeWatch *self = g_new(StsRuntimeWatch, 1);

  *self = (StsRuntimeWatch){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, binary_free),
                            g_hash_table_new_full(NULL, NULL, NULL, g_free), g_hash_table_new(NULL, NULL)};
  sts_live_output_init(&self->output);
  self->tables = sts_table_watch_new(&self->output);
  self->lists = sts_list_watch_new(roots, &self->output);
  return self;
}

void sts_runtime_watch_free(StsRuntimeWatch *self) {
  g_hash_table_unref(self->binaries);
  g_hash_table_unref(self->processes);
  g_hash_table_unref(self->unsent);
  sts_table_watch_free(self->tables);
  sts_list_watch_free(self->lists);
  sts_live_output_clear(&self->output);
  g_free(self);
}

static void keep_variable(const char *name, guint64 start, guint64 size, gpointer data) {
  Binary *binary = data;

  for (const char *const *prefix = binary->runtime->live->variables; *prefix; prefix++)
    if (g_str_has_prefix(name, *prefix))
      g_hash_table_insert(binary->variables, g_strdup(name),
                          g_memdup2(&(StsVariable){start, size}, sizeof(StsVariable)));
}

static void read_variables(Binary *binary, const StsElfFile *file) {
  g_autoptr(StsNameTable) names = sts_name_table_new();

  binary->variables = g_hash_table_new_full(sts_hash_string, g_str_equal, g_free, g_free);
  sts_elf_file_read_variables(file, names);
  sts_name_table_foreach(names, keep_variable, binary);
}

static StsElfFile *open_mapped(StsHeldBinaries *held, const StsAnyRecord *record) {
  int fd = sts_held_binaries_open_mapped(held, record);

  if (fd < 0)
    return NULL;
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
  StsElfFile *file = sts_elf_file_open(path);
  close(fd);
  return file;
}

static const Binary *find_binary(StsRuntimeWatch *self, StsHeldBinaries *held, const StsAnyRecord *record) {
  StsFileStamp stamp = sts_get_mapped_stamp(record);
  g_autofree char *key = sts_file_stamp_to_name(&stamp);
  Binary *binary = g_hash_table_lookup(self->binaries, key);
  g_autoptr(StsElfFile) file = binary ? NULL : open_mapped(held, record);
  StsRuntimeMatch match;

  if (!file)
    return binary;
  binary = g_new0(Binary, 1);
  binary->runtime = sts_runtime_table_recognise(file, &match);
  binary->plan = match.plan;
  if (match.problem)
    sts_live_output_warn(&self->output, match.problem);
  g_free(match.problem);
  if (binary->runtime && binary->runtime->live)
    read_variables(binary, file);
  for (int i = 0; gelf_getphdr(file->elf, i, &binary->code); i++)
    if (binary->code.p_type == PT_LOAD && binary->code.p_flags & PF_X)
      break;
  if (g_hash_table_size(self->binaries) >= MAX_BINARIES)
    g_hash_table_remove_all(self->binaries);
  g_hash_table_insert(self->binaries, g_steal_pointer(&key), binary);
  return binary;
}

static void add_process(StsRuntimeWatch *self, gint32 pid, Process process) {
  process.order.pid = pid;
  g_hash_table_insert(self->processes, GINT_TO_POINTER(pid), g_memdup2(&process, sizeof process));
  if (process.order.plan.runtime != STS_RUNTIME_NONE)
    g_hash_table_add(self->unsent, GINT_TO_POINTER(pid));
}

/* A process is read as the first runtime that it maps. */
static void learn_mapping(StsRuntimeWatch *self, StsHeldBinaries *held, const StsAnyRecord *record) {
  const StsMappingRecord *mapping = &record->mapping;
  const Binary *binary = find_binary(self, held, record);

  if (!binary || !binary->runtime ||
      g_hash_table_contains(self->processes, GINT_TO_POINTER(mapping->head.pid)) ||
      binary->code.p_offset - mapping->offset >= mapping->length)
    return;
  Process process = {binary->runtime, {.inode = mapping->inode, .plan = binary->plan}};
  guint64 bias = mapping->start + (binary->code.p_offset - mapping->offset) - binary->code.p_vaddr;
  for (gsize i = 0; i < STS_RUNTIME_MAX_ADDRESSES; i++)
    if (binary->plan.addresses[i] != 0)
      process.order.plan.addresses[i] += bias;
  add_process(self, mapping->head.pid, process);
  if (binary->runtime->live)
    sts_table_watch_start(self->tables, mapping->head.pid, binary->runtime->live,
                          (StsExports){binary->variables, bias});
  if (binary->runtime->list_switch)
    sts_list_watch_expect(self->lists, mapping->head.pid, binary->runtime->list_switch);
}

void sts_runtime_watch_learn(StsRuntimeWatch *self, StsHeldBinaries *held, const StsAnyRecord *record,
                             GByteArray *records) {
  const StsRecord *head = &record->head;
  gpointer pid = GINT_TO_POINTER(head->pid);

  self->output.records = records;
  self->output.time = MAX(self->output.time, head->time);
  if (head->type == STS_RECORD_FILE_MAPPING) {
    learn_mapping(self, held, record);
  } else if (head->type == STS_RECORD_FORK && record->thread.pid != head->pid) {
    /* The kernel's part copies a plan to a child, but it may not have had the parent's yet. */
    const Process *parent = g_hash_table_lookup(self->processes, pid);
    if (parent)
      add_process(self, record->thread.pid, *parent);
  } else if (sts_record_ends_program(record)) {
    g_hash_table_remove(self->processes, pid);
    g_hash_table_remove(self->unsent, pid);
  }
  self->is_awaited |= head->type == STS_RECORD_PAUSE;
  sts_list_watch_learn(self->lists, record, sts_table_watch_learn(self->tables, record));
}

void sts_runtime_watch_catch_up(StsRuntimeWatch *self) {
  sts_table_watch_end_round(self->tables);
  sts_list_watch_end_round(self->lists);
}

/* A helper that pauses does nothing but read. */
static gboolean has_room(const StsRuntimeWatch *self, int fd) {
  return self->is_awaited || poll(&(struct pollfd){fd, POLLOUT}, 1, 0) > 0;
}

void sts_runtime_watch_send_orders(StsRuntimeWatch *self, int fd) {
  GHashTableIter iterator;
  gpointer pid;

  g_hash_table_iter_init(&iterator, self->unsent);
  while (g_hash_table_iter_next(&iterator, &pid, NULL) && has_room(self, fd)) {
    Process *process = g_hash_table_lookup(self->processes, pid);
    struct iovec parts[] = {{&(guint8){STS_ORDER_RUNTIME}, 1}, {&process->order, sizeof process->order}};
    sendmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = G_N_ELEMENTS(parts)}, MSG_NOSIGNAL);
    g_hash_table_iter_remove(&iterator);
  }
  if (self->is_awaited)
    send(fd, &(guint8){STS_ORDER_GO_ON}, 1, MSG_NOSIGNAL);
  self->is_awaited = FALSE;
}
