/* Stored bookmarks are found by these digits, so what goes into them must never change. */
#include "sts-fingerprint.h"

#include <fcntl.h>
#include <unistd.h>

#include "sts-mapping.h"
#include "sts-origin.h"

enum { N_PIECES = 64, PIECE_SIZE = 1 << 16, N_DIGITS = 32 };

static void add_number(GChecksum *sum, gint64 number) {
  g_checksum_update(sum, (const guchar *)&number, sizeof number);
}

static char *finish(GChecksum *sum) {
  return g_strndup(g_checksum_get_string(sum), N_DIGITS);
}

/* Of many bytes, pieces that are evenly spread from the first to the last. */
static char *sum_bytes(const guchar *bytes, gsize size) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);

  add_number(sum, (gint64)size);
  if (size <= (gsize)N_PIECES * PIECE_SIZE)
    g_checksum_update(sum, bytes, (gssize)size);
  else
    for (gsize piece = 0; piece < N_PIECES; piece++)
      g_checksum_update(sum, bytes + (size - PIECE_SIZE) * piece / (N_PIECES - 1), PIECE_SIZE);
  return finish(sum);
}

char *sts_fingerprint_native(const StsNativeParts *parts) {
  const guchar *bytes = g_bytes_get_data(parts->file, NULL);

  return sum_bytes(bytes + parts->content.start, sts_range_length(parts->content));
}

/* For what came through a pipe, whose bytes are gone. */
static char *sum_model(const StsCapture *capture) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);

  add_number(sum, capture->range.start);
  add_number(sum, capture->range.end);
  add_number(sum, (gint64)capture->counts.events);
  for (StsThreadId id = 0; id < capture->threads->len; id++) {
    const StsThread *thread = sts_capture_thread(capture, id);
    add_number(sum, thread->tid);
    add_number(sum, sts_thread_sum(thread, capture->range).execution);
    g_checksum_update(sum, (const guchar *)thread->channel.name, -1);
  }
  return finish(sum);
}

static GBytes *map_origin(const StsCapture *capture, const char *path) {
  const char *name = g_str_equal(path, "-") ? "/dev/stdin" : path;
  int fd = sts_origin_is_unchanged(capture, name) ? open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;

  if (fd < 0)
    return NULL;
  GBytes *bytes = sts_mapping_new(fd);
  close(fd);
  return bytes;
}

char *sts_fingerprint_capture(const StsCapture *capture, const char *path) {
  StsNativeParts parts;

  if (sts_native_parts_init(&parts, capture->file))
    return sts_fingerprint_native(&parts);
  g_autoptr(GBytes) bytes = map_origin(capture, path);
  return bytes ? sum_bytes(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : sum_model(capture);
}
