#include "sts-simpleperf.h"

enum { FEATURE_FILES = 128, FEATURE_META_INFO = 129, FEATURE_FILES_AS_PROTOBUF = 132 };

typedef enum { FILE_KERNEL, FILE_KERNEL_MODULE, FILE_ELF, FILE_DEX, FILE_SYMBOL_MAP } FileType;

typedef struct {
  char *path;
  guint64 type;
  guint64 code_address, code_offset; /* one place, as its symbols count and as its mappings do */
} File;

static void add_function(StsSymbols *symbols, const File *file, guint64 address, guint64 size,
                         StsBinary name) {
  g_autofree char *text = sts_perf_dup_text(name);

  /* The offset is all ones where it is not known. */
  if (file->type == FILE_ELF || file->type == FILE_KERNEL_MODULE)
    address += (file->code_offset == G_MAXUINT64 ? 0 : file->code_offset) - file->code_address;
  sts_symbols_add_name(symbols, file->path, file->type == FILE_KERNEL || file->type == FILE_SYMBOL_MAP,
                       address, size, text);
}

static gboolean read_file(StsSymbols *symbols, StsBinary bytes) {
  g_autofree char *path = sts_perf_dup_text(bytes);
  File file = {path};

  sts_binary_string(&bytes);
  file.type = sts_perf_u32(&bytes);
  file.code_address = sts_perf_u64(&bytes);
  guint32 n_functions = sts_perf_u32(&bytes);

  /* The offset comes after the functions. */
  StsBinary rest = bytes;
  for (guint32 i = 0; i < n_functions && !rest.failed; i++) {
    sts_binary_take(&rest, 12);
    sts_binary_string(&rest);
  }
  if (rest.failed)
    return FALSE;
  file.code_offset = sts_perf_u64(&rest);
  for (guint32 i = 0; i < n_functions; i++) {
    guint64 address = sts_perf_u64(&bytes), size = sts_perf_u32(&bytes);
    add_function(symbols, &file, address, size, bytes);
    sts_binary_string(&bytes);
  }
  return TRUE;
}

static guint64 read_varint(StsBinary *bytes) {
  guint64 value = 0, byte = 0x80;

  for (guint shift = 0; byte & 0x80 && shift < 64; shift += 7) {
    byte = sts_binary_number(bytes, 1);
    value |= (byte & 0x7f) << shift;
  }
  return value;
}

/* These messages hold only numbers and byte strings, in fields numbered below 8. */
typedef struct {
  guint64 numbers[8];
  StsBinary strings[8];
} Message;

/* Reads one field, and returns its number. */
static guint64 read_field(StsBinary *bytes, Message *message) {
  enum { VARINT = 0, COUNTED = 2 };
  guint64 key = read_varint(bytes), field = key >> 3, value = read_varint(bytes);
  StsBinary string = sts_binary_take(bytes, (key & 7) == COUNTED ? value : 0);

  bytes->failed |= (key & 7) != VARINT && (key & 7) != COUNTED;
  if (field < G_N_ELEMENTS(message->numbers)) {
    message->numbers[field] = value;
    message->strings[field] = string;
  }
  return field;
}

static gboolean read_message(StsBinary bytes, Message *message) {
  for (gsize i = 0; i < G_N_ELEMENTS(message->numbers); i++) {
    message->numbers[i] = 0;
    message->strings[i] = sts_binary_take(&bytes, 0);
  }
  while (sts_binary_left(&bytes) > 0 && !bytes.failed)
    read_field(&bytes, message);
  return !bytes.failed;
}

static gboolean read_protobuf_file(StsSymbols *symbols, StsBinary bytes) {
  enum { PATH = 1, TYPE, CODE_ADDRESS, FUNCTION, ELF_DETAIL = 6, MODULE_DETAIL };
  enum { CODE_OFFSET = 1 };
  enum { ADDRESS = 1, SIZE, NAME };
  Message message, inner;

  if (!read_message(bytes, &message) ||
      !read_message(message.strings[message.numbers[TYPE] == FILE_ELF ? ELF_DETAIL : MODULE_DETAIL], &inner))
    return FALSE;
  g_autofree char *path = sts_perf_dup_text(message.strings[PATH]);
  File file = {path, message.numbers[TYPE], message.numbers[CODE_ADDRESS], inner.numbers[CODE_OFFSET]};

  while (sts_binary_left(&bytes) > 0)
    if (read_field(&bytes, &message) == FUNCTION && read_message(message.strings[FUNCTION], &inner))
      add_function(symbols, &file, inner.numbers[ADDRESS], inner.numbers[SIZE], inner.strings[NAME]);
  return TRUE;
}

/* Pairs of strings. One lists the events, a line each: "sched:sched_switch,TYPE,CONFIG". */
static void read_meta_info(StsPerfLayouts *layouts, StsBinary bytes) {
  while (sts_binary_left(&bytes) > 0) {
    StsText key = sts_binary_string(&bytes), value = sts_binary_string(&bytes);
    guint64 config;

    if (sts_text_is(key, "event_type_info") && sts_scan_past(&value, "sched:sched_switch,") &&
        sts_scan_past(&value, ",") && sts_scan_unsigned(&value, &config))
      sts_perf_layouts_set_switch_tracepoint(layouts, config);
  }
}

guint64 sts_simpleperf_read_feature(guint64 feature, StsBinary bytes, StsPerfLayouts *layouts,
                                    StsPerfStacks *stacks) {
  guint64 n_damaged = 0;

  if (feature == FEATURE_META_INFO) {
    stacks->chains_point_at_calls = TRUE;
    read_meta_info(layouts, bytes);
  }
  while ((feature == FEATURE_FILES || feature == FEATURE_FILES_AS_PROTOBUF) && sts_binary_left(&bytes) > 0)
    n_damaged += !(feature == FEATURE_FILES ? read_file : read_protobuf_file)(stacks->symbols,
                                                                              sts_binary_counted(&bytes, 4));
  return n_damaged;
}

void sts_simpleperf_read_record(const StsPerfRecord *record, StsPerfLayouts *layouts, StsSymbols *symbols) {
  StsBinary body = record->body;

  if (record->type == STS_SIMPLEPERF_RECORD_KALLSYMS) {
    StsText text = sts_binary_text(sts_binary_counted(&body, 4));
    sts_symbols_set_kallsyms(symbols, text.at, sts_text_length(text));
  } else if (record->type == STS_SIMPLEPERF_RECORD_EVENT_ID) {
    for (guint64 count = sts_perf_u64(&body); count > 0 && sts_binary_left(&body) >= 16; count--) {
      guint64 index = sts_perf_u64(&body);
      sts_perf_layouts_add_id(layouts, index, sts_perf_u64(&body));
    }
  }
}
