#include "sts-code-list.h"

#include <unistd.h>

#include "sts-listed-names.h"
#include "sts-peek.h"
#include "sts-range-map.h"

enum { MAX_RECORD_SIZE = 16 << 20, MAX_CODE_SIZE = 1 << 30, BLOCK_SIZE = 1 << 16, MAX_NAME = 4096 };

#define MAX_FILE_SIZE ((guint64)4 << 30)

enum {
  DUMP_MAGIC = 0x4a695444,
  DUMP_HEADER_SIZE = 40,
  DUMP_OWN_SIZE = 8,
  DUMP_FLAGS = 32,
  DUMP_COUNTS_CYCLES = 1
};
enum { RECORD_LOAD, RECORD_MOVE, RECORD_LINES };
enum { RECORD_SIZE = 4, RECORD_TIME = 8, RECORD_HEAD_SIZE = 16 };
enum { LOAD_START = 32, LOAD_SIZE = 40, LOAD_NAME = 56, MOVE_FROM = 32, MOVE_TO = 40, MOVE_SIZE = 48 };
enum { LINES_START = 16, LINES_FIRST = 32, LINE_NUMBER = 8, LINE_FILE = 16 };

struct _StsCodeList {
  StsCodeListFormat format;
  StsCodeSink sink;
  GByteArray *unread;
  guint64 n_read;
  gboolean is_broken;
  GString *frames;

  gboolean has_header, has_times;
  GBytes *lines;      /* the record for the next function */
  StsRangeMap loaded; /* the names, for code that moves */
  GStringChunk *names;
};

StsCodeList *sts_code_list_new(StsCodeListFormat format, StsCodeSink sink) {
  StsCodeList *self = g_new(StsCodeList, 1);

  *self = (StsCodeList){format, sink, g_byte_array_new(), .frames = g_string_new(NULL),
                        .names = g_string_chunk_new(BLOCK_SIZE)};
  return self;
}

void sts_code_list_free(StsCodeList *self) {
  g_byte_array_unref(self->unread);
  g_string_free(self->frames, TRUE);
  g_clear_pointer(&self->lines, g_bytes_unref);
  sts_range_map_clear(&self->loaded);
  g_string_chunk_free(self->names);
  g_free(self);
}

gboolean sts_is_jitdump_path(const char *path) {
  const char *slash = strrchr(path, '/');

  return slash && g_str_has_prefix(slash, "/jit-") && g_str_has_suffix(slash, ".dump");
}

static gboolean is_extent(guint64 start, guint64 size) {
  return size > 0 && size <= MAX_CODE_SIZE && start + size > start;
}

static void give(StsCodeList *self, StsCodeFact fact, const StsListedName *name) {
  fact.form = STS_CODE_FRAME_POINTER;
  fact.is_glue = name->is_glue;
  g_string_truncate(self->frames, 0);
  sts_code_frames_add(self->frames, &name->frame);
  sts_code_sink_give(&self->sink, fact, self->frames);
}

static gboolean take_hex(char **at, guint64 *number) {
  char *start = *at + strspn(*at, " \t");

  *number = g_ascii_strtoull(start, at, 16);
  return g_ascii_isxdigit(*start) && (**at == ' ' || **at == '\t');
}

/* "START SIZE name". Returns the bytes that it has taken. */
static gsize take_map_line(StsCodeList *self, const guint8 *bytes, gsize length) {
  const guint8 *end = memchr(bytes, '\n', length);
  guint64 start, size;

  if (!end)
    return 0;
  g_autofree char *line = g_strndup((const char *)bytes, MIN(end - bytes, MAX_NAME));
  char *at = line + (g_str_has_prefix(line, "\xef\xbb\xbf") ? 3 : 0);
  if (take_hex(&at, &start) && take_hex(&at, &size) && is_extent(start, size) && *g_strstrip(at)) {
    g_auto(StsListedName) name = sts_listed_name_parse(at);
    give(self, (StsCodeFact){start, size}, &name);
  }
  return end + 1 - bytes;
}

/* NULL unless it ends within @record. */
static const char *get_text(GBytes *record, gsize offset) {
  gsize size;
  const char *bytes = g_bytes_get_data(record, &size);

  return offset < size && memchr(bytes + offset, '\0', size - offset) ? bytes + offset : NULL;
}

/* Each entry holds up to the next one. */
static void give_lines(StsCodeList *self, StsCodeFact whole, StsListedName name) {
  const char *file = get_text(self->lines, LINES_FIRST + LINE_FILE);

  for (gsize at = LINES_FIRST; file;) {
    gsize next = at + LINE_FILE + strlen(file) + 1;
    const char *next_file = get_text(self->lines, next + LINE_FILE);
    guint64 from = sts_bytes_get_number(self->lines, at, 8) - name.line_shift - whole.start;
    guint64 to =
        next_file ? sts_bytes_get_number(self->lines, next, 8) - name.line_shift - whole.start : whole.size;

    /* 0xff stands for the file before. */
    name.frame.file = g_str_equal(file, "\xff") ? name.frame.file : file;
    name.frame.line = sts_bytes_get_number(self->lines, at + LINE_NUMBER, 4);
    if (from < to && to <= whole.size)
      give(self, (StsCodeFact){whole.start + from, to - from, whole.since}, &name);
    at = next;
    file = next_file;
  }
}

static void load(StsCodeList *self, StsCodeFact fact, const char *text) {
  if (!text || !*text || !is_extent(fact.start, fact.size))
    return;
  g_autofree char *short_text = g_strndup(text, MIN(strlen(text), MAX_NAME));
  g_auto(StsListedName) name = sts_listed_name_parse(short_text);
  sts_range_map_set(&self->loaded,
                    &(StsRangeEntry){fact.start, fact.start + fact.size,
                                     .pointer = g_string_chunk_insert_const(self->names, short_text)});
  give(self, fact, &name);
  if (self->lines && sts_bytes_get_number(self->lines, LINES_START, 8) == fact.start)
    give_lines(self, fact, name);
  g_clear_pointer(&self->lines, g_bytes_unref);
}

static void take_record(StsCodeList *self, GBytes *record) {
  guint64 type = sts_bytes_get_number(record, 0, 4);
  guint64 time = self->has_times ? sts_bytes_get_number(record, RECORD_TIME, 8) : 0;

  if (type == RECORD_LOAD) {
    load(self,
         (StsCodeFact){sts_bytes_get_number(record, LOAD_START, 8),
                       sts_bytes_get_number(record, LOAD_SIZE, 8), time},
         get_text(record, LOAD_NAME));
  } else if (type == RECORD_MOVE) {
    const StsRangeEntry *old = sts_range_map_find(&self->loaded, sts_bytes_get_number(record, MOVE_FROM, 8));
    load(self,
         (StsCodeFact){sts_bytes_get_number(record, MOVE_TO, 8), sts_bytes_get_number(record, MOVE_SIZE, 8),
                       time},
         old ? old->pointer : NULL);
  } else if (type == RECORD_LINES) {
    g_clear_pointer(&self->lines, g_bytes_unref);
    self->lines = g_bytes_new(g_bytes_get_data(record, NULL), g_bytes_get_size(record));
  }
}

static gsize take_from_dump(StsCodeList *self, const guint8 *bytes, gsize length) {
  gsize least = self->has_header ? RECORD_HEAD_SIZE : DUMP_HEADER_SIZE;
  g_autoptr(GBytes) rest = g_bytes_new_static(bytes, length);
  gsize size = sts_bytes_get_number(rest, self->has_header ? RECORD_SIZE : DUMP_OWN_SIZE, 4);

  if (length < least)
    return 0;
  self->is_broken = size < least || size > MAX_RECORD_SIZE ||
                    (!self->has_header && sts_bytes_get_number(rest, 0, 4) != DUMP_MAGIC);
  if (self->is_broken || length < size)
    return 0;
  g_autoptr(GBytes) record = g_bytes_new_static(bytes, size);
  if (self->has_header)
    take_record(self, record);
  else
    self->has_times = !(sts_bytes_get_number(record, DUMP_FLAGS, 8) & DUMP_COUNTS_CYCLES);
  self->has_header = TRUE;
  return size;
}

void sts_code_list_feed(StsCodeList *self, const guint8 *bytes, gsize length) {
  gsize offset = 0, n_taken = 1;

  if (self->is_broken)
    return;
  g_byte_array_append(self->unread, bytes, length);
  for (; n_taken > 0 && offset < self->unread->len; offset += n_taken)
    n_taken = (self->format == STS_PERF_MAP ? take_map_line : take_from_dump)(
        self, self->unread->data + offset, self->unread->len - offset);
  g_byte_array_remove_range(self->unread, 0, offset);
  self->is_broken |= self->unread->len > MAX_RECORD_SIZE;
}

void sts_code_list_read(StsCodeList *self, int fd) {
  guint8 block[BLOCK_SIZE];
  gssize length;

  while (!self->is_broken && self->n_read < MAX_FILE_SIZE &&
         (length = pread(fd, block, sizeof block, (off_t)self->n_read)) > 0) {
    self->n_read += length;
    sts_code_list_feed(self, block, length);
  }
}
