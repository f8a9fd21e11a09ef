#include "sts-processes.h"

#include <glib/gstdio.h>
#include <pwd.h>
#include <unistd.h>

#include "sts-labels.h"

/* The fields of /proc/PID/stat that follow the name, and a flag of the second. */
enum { STATE = 0, FLAGS = 6, START_TIME = 19, KERNEL_THREAD = 0x00200000 };

enum { MAX_COMMAND_LENGTH = 2000 };

static char *read_file(int pid, const char *name, gsize *length) {
  g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
  char *text = NULL;

  g_file_get_contents(path, &text, length, NULL);
  return text;
}

static char *label_bytes(const char *bytes, gsize length) {
  g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)length);

  return g_strchomp(sts_label_text(valid));
}

static char *read_command(int pid) {
  gsize length = 0;
  g_autofree char *words = read_file(pid, "cmdline", &length);

  for (gsize i = 0; words && i < length; i++)
    if (words[i] == '\0' || words[i] == '\n')
      words[i] = ' ';
  return words ? label_bytes(words, MIN(length, MAX_COMMAND_LENGTH)) : g_strdup("");
}

static char *name_user(uid_t uid) {
  struct passwd entry, *found = NULL;
  char room[4096];

  getpwuid_r(uid, &entry, room, sizeof room, &found);
  return found ? label_bytes(found->pw_name, strlen(found->pw_name)) : g_strdup_printf("%u", uid);
}

static void add_process(GArray *processes, int pid) {
  g_autofree char *status = read_file(pid, "stat", NULL), *folder = g_strdup_printf("/proc/%d", pid);
  const char *name = status ? strchr(status, '(') : NULL, *name_end = name ? strrchr(status, ')') : NULL;
  GStatBuf owner;

  if (!name_end || name_end < name || !name_end[1] || g_stat(folder, &owner) != 0)
    return;
  g_auto(GStrv) fields = g_strsplit(name_end + 2, " ", -1);
  if (g_strv_length(fields) <= START_TIME || *fields[STATE] == 'Z' ||
      g_ascii_strtoull(fields[FLAGS], NULL, 10) & KERNEL_THREAD)
    return;
  StsRunningProcess process = {pid,
                               label_bytes(name + 1, name_end - name - 1),
                               read_command(pid),
                               name_user(owner.st_uid),
                               owner.st_uid == getuid(),
                               g_ascii_strtoull(fields[START_TIME], NULL, 10)};
  g_autofree char *all = g_strdup_printf("%d %s %s %s", pid, process.name, process.command, process.user);
  process.search_key = g_utf8_casefold(all, -1);
  g_array_append_val(processes, process);
}

static void clear_process(gpointer data) {
  StsRunningProcess *process = data;

  g_free(process->name);
  g_free(process->command);
  g_free(process->user);
  g_free(process->search_key);
}

static int compare_processes(gconstpointer left, gconstpointer right) {
  const StsRunningProcess *a = left, *b = right;

  return a->is_own != b->is_own ? b->is_own - a->is_own
                                : (a->started < b->started) - (a->started > b->started);
}

GArray *sts_processes_list(void) {
  GArray *processes = g_array_new(FALSE, FALSE, sizeof(StsRunningProcess));
  g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);
  guint64 pid;

  g_array_set_clear_func(processes, clear_process);
  for (const char *name; folder && (name = g_dir_read_name(folder));)
    if (g_ascii_string_to_unsigned(name, 10, 1, G_MAXINT, &pid, NULL) && (int)pid != getpid())
      add_process(processes, (int)pid);
  g_array_sort(processes, compare_processes);
  return processes;
}

gboolean sts_running_process_matches(const StsRunningProcess *self, const char *const *words) {
  for (; *words; words++)
    if (!strstr(self->search_key, *words))
      return FALSE;
  return TRUE;
}
