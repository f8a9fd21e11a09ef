#include "sts-checked-files.h"

#include <stdint.h>

#include "sts-native-check.h"

static gboolean is_worth_remembering(const struct stat *status) {
  return status && status->st_size >= STS_WORTH_REMEMBERING;
}

static char *get_folder(void) {
  return g_build_filename(g_get_user_cache_dir(), "stallscope", "checked", NULL);
}

/* A file that takes over an inode takes over its note too. */
static char *find_note(const struct stat *status) {
  g_autofree char *folder = get_folder();

  return g_strdup_printf("%s/%jx-%jx", folder, (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

static char *describe(const struct stat *status, guint32 checksum) {
  return g_strdup_printf("%s/%d %jd %jd.%09ld %08x\n", STS_VERSION, STS_NATIVE_CHECK_REVISION,
                         (intmax_t)status->st_size, (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec,
                         checksum);
}

gboolean sts_checked_files_contain(const struct stat *status, guint32 checksum) {
  if (!is_worth_remembering(status))
    return FALSE;
  g_autofree char *path = find_note(status), *expected = describe(status, checksum), *note = NULL;

  return g_file_get_contents(path, &note, NULL, NULL) && g_str_equal(note, expected);
}

void sts_checked_files_add(const struct stat *status, guint32 checksum) {
  if (!is_worth_remembering(status))
    return;
  g_autofree char *folder = get_folder(), *path = find_note(status), *note = describe(status, checksum);

  if (g_mkdir_with_parents(folder, 0700) == 0)
    g_file_set_contents_full(path, note, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}
