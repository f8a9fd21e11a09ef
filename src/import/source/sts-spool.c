#include "sts-spool.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "sts-mapping.h"

/* A small archive can unpack without end, and other programs need the disk too. */
enum { ROOM_LEFT_FREE = 1 << 28 };

/* Sets errno on failure. */
static gboolean write_all(int fd, const char *bytes, gsize length) {
  struct statvfs disk;

  if (fstatvfs(fd, &disk) == 0 && disk.f_blocks > 0 &&
      (guint64)disk.f_bavail * disk.f_frsize < length + ROOM_LEFT_FREE) {
    errno = ENOSPC;
    return FALSE;
  }
  for (gssize written; length > 0; bytes += written, length -= written)
    if ((written = TEMP_FAILURE_RETRY(write(fd, bytes, length))) < 0)
      return FALSE;
  return TRUE;
}

GBytes *sts_spool(StsPieceFunc next, gpointer data, gsize max_in_memory, GError **error) {
  GString *gathered = g_string_new(NULL);
  const char *piece;
  gsize length;

  while ((piece = next(data, &length)) && gathered->len + length <= max_in_memory)
    g_string_append_len(gathered, piece, (gssize)length);
  g_autoptr(GBytes) start = g_string_free_to_bytes(gathered);
  if (!piece)
    return g_steal_pointer(&start);

  /* /tmp is often memory. */
  const char *folder = g_getenv("TMPDIR") ? g_get_tmp_dir() : "/var/tmp";
  g_autofree char *path = g_build_filename(folder, "stallscope-XXXXXX", NULL);
  int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
  gboolean is_written =
      fd >= 0 && unlink(path) == 0 && write_all(fd, g_bytes_get_data(start, NULL), g_bytes_get_size(start));
  while (is_written && piece && (is_written = write_all(fd, piece, length)))
    piece = next(data, &length);
  int code = is_written ? ENOMEM : errno;
  GBytes *whole = fd >= 0 ? sts_mapping_new(fd) : NULL;
  if (fd >= 0)
    close(fd);
  if (!is_written || !whole)
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code),
                _("The capture cannot be unpacked into %s (%s); set TMPDIR to another folder"), folder,
                g_strerror(code));
  return whole ? whole : g_steal_pointer(&start);
}
