/* The two shapes of perf.data. A file has a header that points at its events' attributes and at its records,
 * which descriptions follow. What is written to a pipe is records alone, descriptions among them. */
#include <glib/gi18n.h>

#include "sts-format.h"
#include "sts-load-error.h"
#include "sts-perf-features.h"
#include "sts-perf-session.h"

enum { MAGIC_SIZE = 8, PIPE_HEADER_SIZE = 16, SECTION_SIZE = 16, N_FEATURES = 256, BLOCK_SIZE = 1 << 22 };

typedef struct {
  guint64 offset, size;
} Section;

static Section read_section(StsBinary *bytes) {
  guint64 offset = sts_perf_u64(bytes);

  return (Section){offset, sts_perf_u64(bytes)};
}

/* As much of it as the file has. */
static StsBinary open_section(StsBinary file, Section section) {
  file = sts_binary_from(file, section.offset);
  return sts_binary_take(&file, section.size);
}

static gboolean fail(GError **error, const char *message) {
  g_set_error_literal(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED, message);
  return FALSE;
}

static gboolean read_attrs(StsPerfSession *session, StsBinary file, StsBinary attrs, guint64 entry_size) {
  /* Sections could overlap, and make a small file list ids without end. */
  gsize room_for_ids = sts_binary_left(&file);

  if (attrs.failed || entry_size <= SECTION_SIZE || sts_binary_left(&attrs) == 0)
    return FALSE;
  while (sts_binary_left(&attrs) > 0) {
    StsBinary attr = sts_binary_take(&attrs, entry_size - SECTION_SIZE);
    StsBinary ids = open_section(file, read_section(&attrs));
    if (attrs.failed || ids.failed || sts_binary_left(&ids) > room_for_ids ||
        !sts_perf_layouts_add(session->layouts, attr, ids))
      return FALSE;
    room_for_ids -= sts_binary_left(&ids);
  }
  return TRUE;
}

/* The bitmap is an array of the recorder's longs. Every recorder sets some of the first 32 bits, which
 * tells a big-endian file's word size. */
static gboolean has_feature(StsBinary bitmap, guint feature) {
  StsBinary second_half = sts_binary_from(bitmap, 4);
  guint word_size = bitmap.big_endian && sts_perf_u32(&second_half) != 0 ? 8 : 4;

  bitmap = sts_binary_from(bitmap, feature / (8 * word_size) * word_size);
  return (sts_binary_number(&bitmap, word_size) >> feature % (8 * word_size) & 1) != 0;
}

static void read_features(StsPerfSession *session, StsBinary file, StsBinary bitmap, StsBinary table) {
  for (guint feature = 0; feature < N_FEATURES; feature++) {
    if (!has_feature(bitmap, feature))
      continue;
    StsBinary bytes = open_section(file, read_section(&table));
    session->has_lost_its_end |= table.failed || bytes.failed;
    if (!table.failed && sts_binary_left(&bytes) > 0)
      sts_perf_session_read_feature(session, feature, bytes);
  }
}

static gboolean read_file(StsPerfSession *session, StsSource *source, gboolean big_endian, GError **error) {
  g_autoptr(GBytes) whole = sts_source_read_whole(source);
  StsBinary file = sts_binary_of(whole, big_endian), header = sts_binary_from(file, PIPE_HEADER_SIZE);
  guint64 entry_size = sts_perf_u64(&header);
  Section attrs = read_section(&header), data = read_section(&header);

  read_section(&header); /* event types, long out of use */
  StsBinary bitmap = sts_binary_take(&header, N_FEATURES / 8);
  if (header.failed)
    return fail(error, _("The file is cut off inside its perf.data header"));
  if (!read_attrs(session, file, open_section(file, attrs), entry_size))
    return fail(error, _("The perf.data header's list of events is cut off or damaged"));

  /* The recorder fills in the size when it ends. */
  StsBinary after = sts_binary_from(file, data.offset);
  StsBinary records = sts_binary_take(&after, data.size > 0 ? data.size : G_MAXUINT64);
  session->has_lost_its_end = records.failed;
  read_features(session, file, bitmap, after);

  sts_perf_queue_set_file(session->queue, whole);
  for (gboolean go_on = TRUE; go_on && sts_binary_left(&records) > 0;) {
    StsBinary block = sts_binary_take(&records, BLOCK_SIZE);
    go_on = sts_perf_session_push(session, block.at, sts_binary_left(&block));
    /* What lies further back has left the queue. */
    if (block.at - file.at >= (gssize)2 * STS_PERF_MAX_ROUND_SIZE + BLOCK_SIZE)
      sts_source_release(source, block.at - (gssize)2 * STS_PERF_MAX_ROUND_SIZE - BLOCK_SIZE, BLOCK_SIZE);
    if (!sts_source_report_progress(source, (double)(block.end - file.at) / (double)sts_binary_left(&file),
                                    error))
      return FALSE;
  }
  return TRUE;
}

static void read_pipe(StsPerfSession *session, StsSource *source) {
  gsize length, skipped = PIPE_HEADER_SIZE;

  for (const char *block; (block = sts_source_read(source, &length)); skipped = 0)
    if (!sts_perf_session_push(session, (const guint8 *)block + skipped, length - skipped))
      break;
}

static gboolean read_perf_data(StsSource *source, StsImporter *importer, GError **error) {
  gsize length;
  const guint8 *head = (const guint8 *)sts_source_head(source, &length);
  gboolean big_endian = head[0] == '2';
  g_autoptr(StsPerfSession) session = sts_perf_session_new(source, importer, big_endian);

  session->capture->format = "perf-data";
  sts_importer_set_interrupt_advice(importer, _("Record stacks with “perf record -g”."));
  if (length >= PIPE_HEADER_SIZE && sts_binary_load(head + MAGIC_SIZE, 8, big_endian) == PIPE_HEADER_SIZE)
    read_pipe(session, source);
  else if (!read_file(session, source, big_endian, error))
    return FALSE;
  return sts_perf_session_finish(session, error);
}

static gboolean is_perf_data(const char *head, gsize length) {
  return sts_head_starts_with(head, length, "PERFILE2") || sts_head_starts_with(head, length, "2ELIFREP");
}

const StsFormat sts_perf_data_format = {is_perf_data, read_perf_data};
