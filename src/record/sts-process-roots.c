#include "sts-process-roots.h"

#include <fcntl.h>
#include <unistd.h>

#include "sts-root.h"

typedef struct {
  int root, mounts; /* or -1 */
  int inner_pid;
} Process;

struct _StsProcessRoots {
  GHashTable *processes; /* by pid */
  int ended_pid;
};

static void process_free(gpointer data) {
  Process *process = data;

  close(process->root);
  close(process->mounts);
  g_free(process);
}

StsProcessRoots *sts_process_roots_new(void) {
  StsProcessRoots *self = g_new0(StsProcessRoots, 1);

  self->processes = g_hash_table_new_full(NULL, NULL, NULL, process_free);
  return self;
}

void sts_process_roots_free(StsProcessRoots *self) {
  g_hash_table_unref(self->processes);
  g_free(self);
}

static int open_entry(int pid, const char *name, int flags) {
  g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);

  return open(path, flags | O_CLOEXEC);
}

static int read_inner_pid(int pid) {
  g_autofree char *path = g_strdup_printf("/proc/%d/status", pid), *status = NULL;
  char *line = g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "\nNStgid:") : NULL;

  if (!line)
    return pid;
  *strchrnul(line + 1, '\n') = '\0';
  return (int)g_ascii_strtoll(strrchr(line, '\t'), NULL, 10);
}

static const Process *get_process(StsProcessRoots *self, int pid) {
  Process *process = g_hash_table_lookup(self->processes, GINT_TO_POINTER(pid));

  if (process)
    return process;
  process = g_new(Process, 1);
  *process =
      (Process){open_entry(pid, "root", O_PATH), open_entry(pid, "ns/mnt", O_RDONLY), read_inner_pid(pid)};
  g_hash_table_insert(self->processes, GINT_TO_POINTER(pid), process);
  return process;
}

void sts_process_roots_watch(StsProcessRoots *self, const StsAnyRecord *record) {
  const StsRecord *head = &record->head;

  if (self->ended_pid != 0)
    g_hash_table_remove(self->processes, GINT_TO_POINTER(self->ended_pid));
  self->ended_pid = head->type == STS_RECORD_SWITCH && head->flags & STS_RECORD_PROCESS_ENDS ? head->pid : 0;
  if (head->type == STS_RECORD_EXEC)
    g_hash_table_remove(self->processes, GINT_TO_POINTER(head->pid));
}

int sts_process_roots_open(StsProcessRoots *self, int pid, const char *path) {
  return sts_root_open(get_process(self, pid)->root, path);
}

int sts_process_roots_get_inner_pid(StsProcessRoots *self, int pid) {
  return get_process(self, pid)->inner_pid;
}
