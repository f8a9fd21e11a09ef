#include "sts-survey.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/stat.h>

#include "sts-root-id.h"
#include "sts-stream.h"

/* "" for a process that has gone meanwhile. */
static char *read_file(int pid, const char *name) {
  g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
  char *text;

  return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static GArray *list_numbers(const char *path) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
  GArray *numbers = g_array_new(FALSE, FALSE, sizeof(int));
  const char *name;
  gint64 number;

  while (folder && (name = g_dir_read_name(folder)))
    if (g_ascii_string_to_signed(name, 10, 1, G_MAXINT, &number, NULL))
      g_array_append_vals(numbers, &(int){(int)number}, 1);
  return numbers;
}

int sts_survey_find_parent(int pid) {
  g_autofree char *status = read_file(pid, "status");
  const char *field = strstr(status, "\nPPid:");

  return field ? (int)g_ascii_strtoll(field + strlen("\nPPid:"), NULL, 10) : 0;
}

GArray *sts_survey_list_processes(int root) {
  g_autoptr(GArray) all = list_numbers("/proc");

  if (root == 0)
    return g_steal_pointer(&all);
  g_autofree int *parents = g_new(int, all->len);
  GArray *family = g_array_new(FALSE, FALSE, sizeof(int));
  for (guint i = 0; i < all->len; i++) {
    int pid = g_array_index(all, int, i);
    parents[i] = pid == root ? 0 : sts_survey_find_parent(pid);
    if (pid == root)
      g_array_append_val(family, pid);
  }
  for (guint known = 0; known < family->len; known++)
    for (guint i = 0; i < all->len; i++)
      if (parents[i] == g_array_index(family, int, known))
        g_array_append_val(family, g_array_index(all, int, i));
  return family;
}

char *sts_survey_read_name(int pid) {
  char *name = read_file(pid, "comm");

  if (*name)
    name[strlen(name) - 1] = '\0'; /* its line break */
  return name;
}

/* A main thread that has ended before the others is a zombie too. */
gboolean sts_survey_has_ended(int pid) {
  g_autofree char *status = read_file(pid, "status");

  return !*status || ((strstr(status, "\nState:\tZ") || strstr(status, "\nState:\tX")) &&
                      strstr(status, "\nThreads:\t1\n"));
}

void sts_survey_add_threads(int pid) {
  g_autofree char *folder = g_strdup_printf("/proc/%d/task", pid);
  g_autoptr(GArray) tids = list_numbers(folder);

  for (guint i = 0; i < tids->len; i++) {
    StsThreadRecord record = {sts_stream_make_head(STS_RECORD_RENAME), g_array_index(tids, int, i), pid};
    g_autofree char *name = sts_survey_read_name(record.tid);
    if (!*name)
      continue;
    g_strlcpy(record.name, name, sizeof record.name);
    sts_stream_add(&record, sizeof record, NULL);
  }
}

/* This opens nothing, and asks no file server. Without root, the inode is all that is known. */
static void add_file_mapping(const StsMappingRecord *mapping, const char *inode, char *path) {
  StsFileMappingRecord record = {*mapping};
  g_autofree char *link = g_strdup_printf("/proc/%d/map_files/%llx-%llx", mapping->head.pid, mapping->start,
                                          mapping->start + mapping->length);
  struct statx status;

  record.mapping.head.type = STS_RECORD_FILE_MAPPING;
  record.mapping.inode = g_ascii_strtoull(inode, NULL, 10);
  if (statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_INO | STATX_SIZE | STATX_MTIME, &status) == 0) {
    record.mapping.inode = status.stx_ino;
    record.mapping.file_size = status.stx_size;
    record.modified_at = (gint64)((guint64)status.stx_mtime.tv_sec * 1000000000 + status.stx_mtime.tv_nsec);
  }
  if (g_str_has_suffix(path, " (deleted)"))
    path[strlen(path) - strlen(" (deleted)")] = '\0';
  sts_stream_add(&record, sizeof record, sts_skip_root_of(mapping->head.pid, path));
}

/* "start-end permissions offset device inode   path" */
static void add_mapping(int pid, const char *line) {
  g_auto(GStrv) fields = g_strsplit(line, " ", 6);
  StsMappingRecord record = {sts_stream_make_head(STS_RECORD_MAPPING)};
  char *dash;

  if (g_strv_length(fields) < 6 || !strchr(fields[1], 'x'))
    return;
  record.head.pid = pid;
  record.start = g_ascii_strtoull(fields[0], &dash, 16);
  record.length = g_ascii_strtoull(dash + 1, NULL, 16) - record.start;
  record.offset = g_ascii_strtoull(fields[2], NULL, 16);
  if (*g_strchug(fields[5]) == '/')
    add_file_mapping(&record, fields[4], fields[5]);
  else
    sts_stream_add(&record, sizeof record, fields[5]);
}

void sts_survey_add_mappings(int pid) {
  g_autofree char *text = read_file(pid, "maps");
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

  for (char **line = lines; *line; line++)
    add_mapping(pid, *line);
}

static int compare_starts(gconstpointer left, gconstpointer right) {
  return strcmp(strstr(*(char *const *)left, " 0x"), strstr(*(char *const *)right, " 0x"));
}

/* "name size references users state 0xaddress". The size includes data that lies elsewhere, so the modules go
 * in the order of their addresses, and each replaces the tail of the last. */
static void add_kernel_modules(void) {
  g_autofree char *text = NULL;
  g_autoptr(GPtrArray) lines = g_ptr_array_new();

  g_file_get_contents("/proc/modules", &text, NULL, NULL);
  for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
    if (strstr(line, " 0x"))
      g_ptr_array_add(lines, line);
  g_ptr_array_sort(lines, compare_starts);
  for (guint i = 0; i < lines->len; i++) {
    const char *line = g_ptr_array_index(lines, i), *space = strchr(line, ' ');
    g_autofree char *name = g_strdup_printf("[%.*s]", (int)(space - line), line);
    StsMappingRecord record = {sts_stream_make_head(STS_RECORD_MAPPING),
                               g_ascii_strtoull(strstr(line, " 0x"), NULL, 16),
                               g_ascii_strtoull(space, NULL, 10)};
    sts_stream_add(&record, sizeof record, name);
  }
}

void sts_survey_add_kernel_symbols(void) {
  g_autofree char *text = NULL;
  g_autoptr(GString) batch = g_string_new(NULL);
  gboolean has_addresses = FALSE;

  add_kernel_modules();
  g_file_get_contents("/proc/kallsyms", &text, NULL, NULL);
  for (char *line = text, *end; line && (end = strchr(line, '\n')); line = end + 1) {
    char *kind;
    if (g_ascii_strtoull(line, &kind, 16) == 0 || !strchr("tTwW", kind[1]))
      continue;
    if (batch->len + (end - line) >= STS_RECORD_MAX_TEXT) {
      sts_stream_add_text(STS_RECORD_KALLSYMS, "%s", batch->str);
      g_string_truncate(batch, 0);
    }
    g_string_append_len(batch, line, end + 1 - line);
    has_addresses = TRUE;
  }
  if (has_addresses)
    sts_stream_add_text(STS_RECORD_KALLSYMS, "%s", batch->str);
  else
    sts_stream_add_text(STS_RECORD_WARNING, "%s",
                        _("The kernel hides its addresses, so its functions have no names. Run “sudo sysctl "
                          "kernel.kptr_restrict=1” and record again."));
}
