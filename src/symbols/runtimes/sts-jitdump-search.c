#include "sts-jitdump-search.h"

#include <fcntl.h>
#include <unistd.h>

#include "sts-code-list.h"

typedef struct {
  StsGeneratedCode *code;
  gint32 pid;
} Loading;

static void take_fact(const StsCodeFact *fact, gpointer data) {
  const Loading *loading = data;

  sts_generated_code_add(loading->code, loading->pid, fact);
}

/* Returns whether it is there. With an @inode, a later file at the same path is not. */
static gboolean try_path(const char *path, guint64 inode, GHashTable *seen, Loading *loading) {
  struct stat status;

  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || (inode != 0 && inode != status.st_ino))
    return FALSE;
  if (!g_hash_table_add(seen, g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)))
    return TRUE;
  int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (fd < 0)
    return FALSE;
  g_autoptr(StsCodeList) list = sts_code_list_new(STS_JITDUMP, (StsCodeSink){take_fact, loading});
  sts_code_list_read(list, fd);
  close(fd);
  return TRUE;
}

void sts_jitdump_search(const StsFileSearch *search, gint32 pid, const StsMapping *mapping, GHashTable *seen,
                        StsGeneratedCode *code) {
  g_autofree char *name = g_path_get_basename(mapping->path);
  Loading loading = {code, pid};

  for (const char *const *dir = search->dirs; *dir; dir++) {
    g_autofree char *whole = g_build_filename(*dir, mapping->path, NULL);
    g_autofree char *alone = g_build_filename(*dir, name, NULL);
    if (try_path(whole, 0, seen, &loading) || try_path(alone, 0, seen, &loading))
      return;
  }
  try_path(mapping->path, mapping->inode, seen, &loading);
}
