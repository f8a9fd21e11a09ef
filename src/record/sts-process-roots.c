#include "sts-process-roots.h"

#include <errno.h>
#include <unistd.h>

#include "sts-root-id.h"
#include "sts-root.h"

enum { MAX_ROOTS = 128 };

/* A parent can end before its child is heard of. Any longer, and a container's volumes would stay busy. */
#define LINGERING_NANOSECONDS G_GUINT64_CONSTANT(1000000000)

typedef struct {
  guint64 id;
  int folder;
  int mounts; /* the namespace, without which the kernel takes away all that is mounted below the folder */
  guint number, n_processes;
  guint64 left_at;
} Root;

typedef struct {
  guint64 root_id; /* 0 until the kernel has told it */
  Root *root;      /* NULL if it is not to be had */
  gboolean is_denied;
  int inner_pid; /* 0 until it is known */
} Process;

struct _StsProcessRoots {
  Root own;
  GPtrArray *roots;
  guint n_taken;
  GHashTable *processes; /* by pid */
  int ended_pid;
  guint64 time, swept_at;
};

static void root_free(gpointer data) {
  Root *root = data;

  close(root->folder);
  if (root->mounts >= 0)
    close(root->mounts);
  g_free(root);
}

StsProcessRoots *sts_process_roots_new(void) {
  StsProcessRoots *self = g_new0(StsProcessRoots, 1);

  self->own = (Root){sts_find_root_id(AT_FDCWD, "/"), open("/", O_PATH | O_CLOEXEC)};
  self->roots = g_ptr_array_new_with_free_func(root_free);
  self->processes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  return self;
}

void sts_process_roots_free(StsProcessRoots *self) {
  g_hash_table_unref(self->processes);
  g_ptr_array_unref(self->roots);
  close(self->own.folder);
  g_free(self);
}

static void let_go_of_left(StsProcessRoots *self, guint64 lingering) {
  for (guint i = self->roots->len; i-- > 0;) {
    const Root *root = g_ptr_array_index(self->roots, i);
    if (root->n_processes == 0 && self->time - root->left_at >= lingering)
      g_ptr_array_remove_index_fast(self->roots, i);
  }
  self->swept_at = self->time;
}

static Root *find_root(StsProcessRoots *self, guint64 id) {
  for (guint i = 0; i < self->roots->len; i++)
    if (((Root *)g_ptr_array_index(self->roots, i))->id == id)
      return g_ptr_array_index(self->roots, i);
  return id == self->own.id ? &self->own : NULL;
}

static int open_entry(int pid, const char *name, int flags) {
  g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);

  return open(path, flags | O_CLOEXEC);
}

/* By now the process can have another root, or its id another process. */
static Root *take_root(StsProcessRoots *self, int pid, Process *process) {
  int folder = open_entry(pid, "root", O_PATH);

  process->is_denied = folder < 0 && errno == EACCES;
  if (folder < 0)
    return NULL;
  guint64 id = sts_find_root_id(folder, "");
  gboolean is_wanted = id != 0 && (process->root_id == 0 || process->root_id == id);
  Root *root = is_wanted ? find_root(self, id) : NULL;
  if (self->roots->len == MAX_ROOTS && !root)
    let_go_of_left(self, 0);
  if (root || !is_wanted || self->roots->len == MAX_ROOTS) {
    close(folder);
    return root;
  }
  root = g_new(Root, 1);
  *root = (Root){id, folder, open_entry(pid, "ns/mnt", O_RDONLY), ++self->n_taken};
  g_ptr_array_add(self->roots, root);
  return root;
}

static void leave_root(StsProcessRoots *self, Process *process) {
  Root *root = g_steal_pointer(&process->root);

  if (root && --root->n_processes == 0)
    root->left_at = self->time;
}

static Process *get_process(StsProcessRoots *self, int pid) {
  if (!g_hash_table_contains(self->processes, GINT_TO_POINTER(pid)))
    g_hash_table_insert(self->processes, GINT_TO_POINTER(pid), g_new0(Process, 1));
  return g_hash_table_lookup(self->processes, GINT_TO_POINTER(pid));
}

/* What was in vain is tried again: a container's runtime forbids tracing until it has started the program. */
static const Process *settle_process(StsProcessRoots *self, int pid) {
  Process *process = get_process(self, pid);

  if (process->root)
    return process;
  process->root = find_root(self, process->root_id);
  if (!process->root)
    process->root = take_root(self, pid, process);
  if (process->root)
    process->root->n_processes++;
  return process;
}

static void take_place(StsProcessRoots *self, const StsPlaceRecord *place) {
  Process *process = get_process(self, place->head.pid);

  process->inner_pid = place->inner_pid > 0 ? place->inner_pid : place->head.pid;
  process->root_id = place->root;
  if (process->root && process->root->id != place->root)
    leave_root(self, process);
  settle_process(self, place->head.pid);
}

void sts_process_roots_watch(StsProcessRoots *self, const StsAnyRecord *record) {
  const StsRecord *head = &record->head;

  self->time = MAX(self->time, head->time);
  if (self->ended_pid > 0) {
    leave_root(self, get_process(self, self->ended_pid));
    g_hash_table_remove(self->processes, GINT_TO_POINTER(self->ended_pid));
  }
  self->ended_pid = head->type == STS_RECORD_SWITCH && head->flags & STS_RECORD_PROCESS_ENDS ? head->pid : 0;
  if (head->type == STS_RECORD_PLACE && record->place.root != 0)
    take_place(self, &record->place);
  if (self->time - self->swept_at > LINGERING_NANOSECONDS / 4)
    let_go_of_left(self, LINGERING_NANOSECONDS);
}

StsProcessRoot sts_process_roots_get(StsProcessRoots *self, int pid) {
  const Process *process = settle_process(self, pid);
  const Root *root = process->root;

  return root ? (StsProcessRoot){root->folder, root->number, .is_own = root == &self->own}
              : (StsProcessRoot){-1, .is_denied = process->is_denied};
}

int sts_process_roots_open(StsProcessRoots *self, int pid, const char *path) {
  return sts_root_open(sts_process_roots_get(self, pid).fd, path);
}

int sts_read_inner_id(int tid) {
  g_autofree char *path = g_strdup_printf("/proc/%d/status", tid), *status = NULL;
  char *line = g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "\nNSpid:\t") : NULL;

  if (!line)
    return tid;
  *strchrnul(line + 1, '\n') = '\0';
  return (int)g_ascii_strtoll(strrchr(line, '\t'), NULL, 10);
}

int sts_process_roots_get_inner_pid(StsProcessRoots *self, int pid) {
  int inner_pid = get_process(self, pid)->inner_pid;

  return inner_pid > 0 ? inner_pid : sts_read_inner_id(pid);
}
