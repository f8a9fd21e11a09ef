#include "sts-callstacks.h"

#include "sts-name-table.h"

enum { ENTRY_IID = 1, MAPPING_PATH = 7, CALLSTACK_FRAMES = 2 };
enum { FRAME_FUNCTION = 2, FRAME_MAPPING = 3, FRAME_ADDRESS = 4, FRAME_FILE = 5, FRAME_LINE = 6 };
enum { FRAME_KIND = 7, KIND_KERNEL = 2 };
enum { MODULE_PATH = 1, MODULE_ADDRESSES = 3, ADDRESS_VALUE = 1, ADDRESS_LINES = 2 };
enum { LINE_FUNCTION = 1, LINE_FILE = 2, LINE_NUMBER = 3 };
enum { MAX_INLINED = 64, MAX_PATH = 4096 };

/* A frame is kept as a stack, since inlining makes several of one. */
typedef struct {
  StsKey key; /* a module and an address in it */
  StsStackId frames;
} Symbol;

struct _StsCallstacks {
  StsImporter *importer;
  StsCapture *capture;
  GHashTable *symbols;
  GArray *outermost_first, *frames;
};

StsCallstacks *sts_callstacks_new(StsImporter *importer) {
  StsCallstacks *self = g_new(StsCallstacks, 1);

  *self = (StsCallstacks){importer, sts_importer_get_capture(importer),
                          g_hash_table_new_full(sts_key_hash, sts_key_equal, g_free, NULL),
                          g_array_new(FALSE, FALSE, sizeof(StsStackId)),
                          g_array_new(FALSE, FALSE, sizeof(StsFrameId))};
  return self;
}

void sts_callstacks_free(StsCallstacks *self) {
  g_hash_table_unref(self->symbols);
  g_array_unref(self->outermost_first);
  g_array_unref(self->frames);
  g_free(self);
}

static void push_frame(StsCallstacks *self, StsFrame frame) {
  const char *module = sts_capture_string(self->capture, frame.module);
  const char *function = sts_capture_string(self->capture, frame.function);

  if (g_str_equal(module, "/kernel") || g_str_has_prefix(module, "[kernel"))
    frame.origin = STS_FRAME_KERNEL;
  if (function[0] == '_' || strnlen(function, STS_MAX_FUNCTION_NAME + 1) > STS_MAX_FUNCTION_NAME) {
    g_autofree char *demangled = sts_demangle(function);
    frame.function = sts_strings_add(self->capture->strings, demangled);
  }
  g_array_append_vals(self->frames, &(StsFrameId){sts_stacks_add_frame(&self->capture->stacks, &frame)}, 1);
}

static void add_symbol(StsCallstacks *self, StsStringId module, StsText address) {
  StsStrings *strings = self->capture->strings;
  StsMessage message;
  StsText line;

  sts_message_decode(&message, address);
  Symbol symbol = {{module, sts_message_number(&message, ADDRESS_VALUE)}};
  while (self->frames->len < MAX_INLINED && sts_wire_scan_repeated(&address, ADDRESS_LINES, &line))
    if (sts_message_decode(&message, line) && !sts_text_is_empty(sts_message_bytes(&message, LINE_FUNCTION)))
      push_frame(self, (StsFrame){.function = sts_message_string(&message, LINE_FUNCTION, strings),
                                  .module = module,
                                  .file = sts_message_string(&message, LINE_FILE, strings),
                                  .line = sts_message_number(&message, LINE_NUMBER)});
  symbol.frames = sts_importer_take_stack(self->importer, self->frames);
  if (symbol.frames != STS_NO_STACK)
    g_hash_table_add(self->symbols, g_memdup2(&symbol, sizeof symbol));
}

void sts_callstacks_add_symbols(StsCallstacks *self, StsText symbols) {
  StsMessage message;
  StsText address;

  sts_message_decode(&message, symbols);
  StsStringId module = sts_message_string(&message, MODULE_PATH, self->capture->strings);
  while (sts_wire_scan_repeated(&symbols, MODULE_ADDRESSES, &address))
    add_symbol(self, module, address);
}

/* A path comes as its parts. */
static guint32 read_mapping(StsCallstacks *self, const StsSequence *sequence, const StsMessage *mapping) {
  StsWireNumbers parts = sts_message_numbers(mapping, MAPPING_PATH, FALSE);
  g_autoptr(GString) path = g_string_new(NULL);
  guint64 iid;

  while (path->len < MAX_PATH && sts_wire_numbers_next(&parts, &iid)) {
    const char *part =
        sts_capture_string(self->capture, sts_sequence_get(sequence, STS_INTERNED_MAPPING_PATH, iid));
    g_string_append_printf(path, "%s%.*s", part[0] == '/' || part[0] == '[' ? "" : "/", MAX_PATH, part);
  }
  return sts_strings_add(self->capture->strings, path->str);
}

static StsStringId name_address(StsCallstacks *self, StsStringId module, guint64 address) {
  if (module == STS_NO_STRING)
    return sts_strings_add(self->capture->strings, STS_UNKNOWN_FUNCTION);
  g_autofree char *file = g_path_get_basename(sts_capture_string(self->capture, module));
  g_autofree char *name = g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", file, address);
  return sts_strings_add(self->capture->strings, name);
}

static guint32 read_frame(StsCallstacks *self, const StsSequence *sequence, const StsMessage *message) {
  guint64 address = sts_message_number(message, FRAME_ADDRESS);
  StsFrame frame = {
      .function =
          sts_sequence_get(sequence, STS_INTERNED_FUNCTION, sts_message_number(message, FRAME_FUNCTION)),
      .module = sts_sequence_get(sequence, STS_INTERNED_MAPPING, sts_message_number(message, FRAME_MAPPING)),
      .file = sts_sequence_get(sequence, STS_INTERNED_SOURCE_PATH, sts_message_number(message, FRAME_FILE)),
      .line = sts_message_number(message, FRAME_LINE),
      .origin = sts_message_number(message, FRAME_KIND) == KIND_KERNEL ? STS_FRAME_KERNEL : STS_FRAME_PROGRAM,
  };
  const Symbol *symbol = g_hash_table_lookup(self->symbols, &(StsKey){frame.module, address});

  if (symbol)
    return symbol->frames;
  if (frame.function == STS_NO_STRING)
    frame.function = name_address(self, frame.module, address);
  push_frame(self, frame);
  return sts_importer_take_stack(self->importer, self->frames);
}

static guint32 read_callstack(StsCallstacks *self, const StsSequence *sequence, const StsMessage *callstack) {
  const StsStacks *stacks = &self->capture->stacks;
  StsWireNumbers frames = sts_message_numbers(callstack, CALLSTACK_FRAMES, FALSE);
  GArray *parts = g_array_set_size(self->outermost_first, 0);
  guint64 iid;

  while (sts_wire_numbers_next(&frames, &iid))
    g_array_append_vals(parts, &(StsStackId){sts_sequence_get(sequence, STS_INTERNED_FRAME, iid)}, 1);
  for (guint i = parts->len; i > 0 && self->frames->len <= STS_MAX_STACK_DEPTH; i--) {
    StsStackId node = g_array_index(parts, StsStackId, i - 1);
    if (node == STS_NO_STACK)
      push_frame(self, (StsFrame){.function = name_address(self, STS_NO_STRING, 0)});
    for (; node != STS_NO_STACK; node = stacks->parent[node])
      g_array_append_val(self->frames, stacks->frame[node]);
  }
  return sts_importer_take_stack(self->importer, self->frames);
}

void sts_callstacks_intern(StsCallstacks *self, StsSequence *sequence, StsText data) {
  /* Each kind refers to the one before, whatever their order in the packet. */
  static const struct {
    StsInterned kind;
    guint32 (*read)(StsCallstacks *self, const StsSequence *sequence, const StsMessage *entry);
  } kinds[] = {{STS_INTERNED_MAPPING, read_mapping},
               {STS_INTERNED_FRAME, read_frame},
               {STS_INTERNED_CALLSTACK, read_callstack}};
  StsMessage entry;
  StsText bytes;

  for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
    for (StsText rest = data; sts_wire_scan_repeated(&rest, kinds[i].kind, &bytes);)
      if (sts_message_decode(&entry, bytes))
        sts_sequence_set(sequence, kinds[i].kind, sts_message_number(&entry, ENTRY_IID),
                         kinds[i].read(self, sequence, &entry));
}
