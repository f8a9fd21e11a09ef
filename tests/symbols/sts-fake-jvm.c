/* HotSpot describes its own structures, so these need only have the same fields. */
#include "sts-fake-process.h"
#include "sts-jit-runtimes.h"

enum { SEGMENT_SHIFT = 7, N_SEGMENTS = 8, CODE_SIZE = 40 };

typedef struct {
  guint64 type, name, is_static, value;
} Row;

typedef struct {
  guint64 major, flags, n_flags, heap, low, high, heaps, interpreter, thread_class, string_class, threads,
      counters, zero;
} Statics;

typedef struct {
  guint64 name, size, code, frame_words, method, id, scopes, pcs, pcs_end, metadata, zero;
} Blob;

typedef struct {
  guint64 used;
  Blob blob;
  guint8 code[256];
  guint64 metadata[2];
  gint32 pcs[3][2];
  guint8 scopes[24];
} Block;

typedef struct {
  guint64 words, pool, flags, code_size, name;
} Constant;

typedef struct {
  guint64 object, monitor, system, stack_base, stack_size;
} Thread;

#define STATIC(type, name, member) \
  { type, name, TRUE, offsetof(Statics, member) }
#define BLOB(type, name, member) \
  { type, name, FALSE, offsetof(Blob, member) }
#define FIELD(type, name, word) \
  { type, name, FALSE, 8 * (gsize)(word) }
static const struct {
  const char *type, *name;
  gboolean is_static;
  gsize offset;
} fields[] = {
    STATIC("Abstract_VM_Version", "_vm_major_version", major),
    STATIC("JVMFlag", "flags", flags),
    STATIC("JVMFlag", "numFlags", n_flags),
    FIELD("JVMFlag", "_name", 0),
    FIELD("JVMFlag", "_addr", 1),
    STATIC("PerfMemory", "_start", counters),
    STATIC("Universe", "_collectedHeap", heap),
    FIELD("CollectedHeap", "_total_collections", 0),
    STATIC("CodeCache", "_low_bound", low),
    STATIC("CodeCache", "_high_bound", high),
    STATIC("CodeCache", "_heaps", heaps),
    FIELD("GrowableArrayBase", "_len", 0),
    FIELD("GrowableArray<int>", "_data", 1),
    FIELD("CodeHeap", "_memory", 0),
    FIELD("CodeHeap", "_segmap", 2),
    FIELD("CodeHeap", "_log2_segment_size", 3),
    FIELD("VirtualSpace", "_low", 0),
    FIELD("VirtualSpace", "_high", 1),
    FIELD("HeapBlock::Header", "_used", 0),
    STATIC("AbstractInterpreter", "_code", interpreter),
    FIELD("StubQueue", "_stub_buffer", 0),
    FIELD("StubQueue", "_buffer_limit", 1),
    BLOB("CodeBlob", "_name", name),
    BLOB("CodeBlob", "_size", size),
    BLOB("CodeBlob", "_code_begin", code),
    BLOB("CodeBlob", "_frame_size", frame_words),
    BLOB("CompiledMethod", "_method", method),
    BLOB("nmethod", "_compile_id", id),
    BLOB("nmethod", "_verified_entry_point", code),
    BLOB("CompiledMethod", "_scopes_data_begin", scopes),
    BLOB("nmethod", "_scopes_pcs_offset", pcs),
    BLOB("nmethod", "_dependencies_offset", pcs_end),
    BLOB("nmethod", "_metadata_offset", metadata),
    BLOB("CompiledMethod", "_deopt_handler_begin", zero),
    BLOB("CompiledMethod", "_deopt_mh_handler_begin", zero),
    BLOB("nmethod", "_orig_pc_offset", zero),
    FIELD("PcDesc", "_pc_offset", 0),
    {"PcDesc", "_scope_decode_offset", FALSE, 4},
    FIELD("Method", "_constMethod", 0),
    FIELD("ConstMethod", "_constMethod_size", 0),
    FIELD("ConstMethod", "_constants", 1),
    FIELD("ConstMethod", "_flags", 2),
    FIELD("ConstMethod", "_code_size", 3),
    FIELD("ConstMethod", "_name_index", 4),
    FIELD("ConstantPool", "_pool_holder", 0),
    FIELD("ConstantPool", "_source_file_name_index", 1),
    FIELD("Symbol", "_length", 0),
    FIELD("Symbol", "_body", 1),
    FIELD("Klass", "_name", 0),
    FIELD("Klass", "_super", 1),
    FIELD("InstanceKlass", "_constants", 2),
    FIELD("InstanceKlass", "_fields", 3),
    STATIC("vmClasses", "_klasses[static_cast<int>(vmClassID::Thread_klass_knum)]", thread_class),
    STATIC("vmClasses", "_klasses[static_cast<int>(vmClassID::String_klass_knum)]", string_class),
    STATIC("ThreadsSMRSupport", "_java_thread_list", threads),
    FIELD("ThreadsList", "_length", 0),
    FIELD("ThreadsList", "_threads", 1),
    FIELD("JavaThread", "_threadObj", 0),
    FIELD("JavaThread", "_current_pending_monitor", 1),
    FIELD("JavaThread", "_osthread", 2),
    FIELD("JavaThread", "_stack_base", 3),
    FIELD("JavaThread", "_stack_size", 4),
    FIELD("OSThread", "_thread_id", 0),
    FIELD("ObjectMonitor", "_owner", 0),
    STATIC("CompressedOops", "_narrow_oop._base", zero),
    STATIC("CompressedOops", "_narrow_oop._shift", zero),
    STATIC("CompressedKlassPointers", "_narrow_klass._base", zero),
    STATIC("CompressedKlassPointers", "_narrow_klass._shift", zero),
};

static guint64 put_text(StsFakeProcess *self, const char *text) {
  return sts_fake_put(self, text, strlen(text) + 1);
}

static guint64 put_symbol(StsFakeProcess *self, const char *text) {
  guint64 symbol = FAKE_WORDS(self, strlen(text));

  put_text(self, text);
  return symbol;
}

static void export_table(StsFakeProcess *self, const char *table, const Row *rows, gsize size) {
  static const struct {
    const char *suffix;
    guint64 value;
  } parts[] = {{"EntryArrayStride", sizeof(Row)}, {"EntryTypeNameOffset", 0},  {"EntryNameOffset", 0},
               {"EntryFieldNameOffset", 8},       {"EntryIsStaticOffset", 16}, {"EntryOffsetOffset", 24},
               {"EntryAddressOffset", 24},        {"EntrySizeOffset", 24},     {"EntryValueOffset", 24}};
  g_autofree char *name = g_strdup_printf("gHotSpotVM%ss", table);

  sts_fake_export(self, name, &(guint64){sts_fake_put(self, rows, size)}, 8);
  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
    g_autofree char *part = g_strconcat("gHotSpotVM", table, parts[i].suffix, NULL);
    sts_fake_export(self, part, &parts[i].value, 8);
  }
}

static void describe_structs(StsFakeProcess *self, guint64 statics) {
  Row rows[G_N_ELEMENTS(fields) + 1] = {0};
  Row types[] = {{put_text(self, "JVMFlag"), .value = 16},
                 {put_text(self, "HeapBlock"), .value = 8},
                 {put_text(self, "nmethod"), .value = sizeof(Blob)},
                 {put_text(self, "PcDesc"), .value = 8},
                 {put_text(self, "ConstMethod"), .value = sizeof(Constant)},
                 {put_text(self, "ConstantPool"), .value = 16},
                 {0}};
  Row constants[] = {{put_text(self, "ConstMethod::_has_linenumber_table"), .value = 1}, {0}};

  for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
    rows[i] = (Row){put_text(self, fields[i].type), put_text(self, fields[i].name), fields[i].is_static,
                    fields[i].offset + (fields[i].is_static ? statics : 0)};
  export_table(self, "Struct", rows, sizeof rows);
  export_table(self, "Type", types, sizeof types);
  export_table(self, "IntConstant", constants, sizeof constants);
}

/* Its line is 300 + @line from bytecode 0 on, and 2 more from 5 on. Since Java 20 no packed byte is 0. */
static guint64 put_method(StsFakeProcess *self, guint64 name, guint8 line, guint8 excluded) {
  guint64 class = FAKE_WORDS(self, put_symbol(self, "org/Shop"));
  guint64 pool = FAKE_WORDS(self, class, 1, 0, put_symbol(self, "Shop.java"), name);
  guint folded = 2 * (300 + line) - (192 - excluded);
  guint8 lines[8] = {0xff, excluded, 192 + folded % 64, folded / 64 + excluded, 5 << 3 | 2};
  guint64 constant =
      FAKE_PUT(self, Constant, (sizeof(Constant) + CODE_SIZE + sizeof lines) / 8, pool, 1, CODE_SIZE, 2);

  sts_fake_put(self, NULL, CODE_SIZE);
  sts_fake_put(self, lines, sizeof lines);
  return FAKE_WORDS(self, constant);
}

/* Its two fields are at 16 and 24. */
static guint64 put_class(StsFakeProcess *self, const char *first, const char *second, gboolean is_packed) {
  static const guint16 rows[] = {12, 0, 0, 1, 0, 0, 16 << 2 | 1, 0, 0, 2, 0, 0, 24 << 2 | 1, 0};
  static const guint8 packed[] = {13, 0, 0, 0, 3, 1, 2, 1, 17, 1, 2, 9, 3, 1, 25, 1, 1};
  guint64 pool = FAKE_WORDS(self, 0, 0, 0, put_symbol(self, first), put_symbol(self, second));

  return FAKE_WORDS(self, 0, 0, pool,
                    is_packed ? sts_fake_put(self, packed, sizeof packed)
                              : sts_fake_put(self, rows, sizeof rows));
}

static void put_threads(StsFakeProcess *self, Statics *statics) {
  static const char name[] = "caf\xe9-with-a-long-name";
  guint64 array = FAKE_WORDS(self, 0, 0, strlen(name));

  put_text(self, name);
  guint64 object = FAKE_WORDS(self, 0, 0, FAKE_WORDS(self, 0, 0, array, 0), 0);
  guint64 waiter = FAKE_PUT(self, Thread, FAKE_WORDS(self, object), FAKE_WORDS(self, 0x7f00),
                            FAKE_WORDS(self, 11), 0x6000, 0x1000);
  guint64 owner = FAKE_PUT(self, Thread, 0, 0, FAKE_WORDS(self, 12), 0x8000, 0x1000);
  statics->threads = FAKE_WORDS(self, 2, FAKE_WORDS(self, waiter, owner));
  statics->thread_class = put_class(self, "name", "eetop", statics->major > 17);
  statics->string_class = put_class(self, "value", "coder", statics->major > 17);
}

/* Returns the address of its code. */
static guint64 put_code_cache(StsFakeProcess *self, Statics *statics, guint8 excluded) {
  guint64 name = put_symbol(self, "pay"), pay = put_method(self, name, 10, excluded);
  guint64 check = put_method(self, put_symbol(self, "check"), 20, excluded), kind = put_text(self, "nmethod");
  guint64 heap = sts_fake_put(self, NULL, N_SEGMENTS << SEGMENT_SHIFT);
  Block *block = FAKE_AT(Block, heap);
  guint64 blob = heap + offsetof(Block, blob), code = heap + offsetof(Block, code);

  /* A scope is its caller's place, a method's number, and one more than a bytecode's index. */
  *block = (Block){1,
                   {kind, sizeof *block - 8, code, 4, pay, 1, heap + offsetof(Block, scopes),
                    heap + offsetof(Block, pcs) - blob, heap + offsetof(Block, scopes) - blob,
                    heap + offsetof(Block, metadata) - blob},
                   .metadata = {pay, check},
                   .pcs = {{-1, 0}, {120, 4}, {256, 0}},
                   .scopes = {0, 0, 1, 8, 1, 2, 3}};
  for (gsize i = 0; i < sizeof block->scopes; i++)
    block->scopes[i] += excluded;
  self->compile_id = blob + offsetof(Blob, id);
  self->compiled_name = name + 8;
  statics->low = heap;
  statics->high = heap + (N_SEGMENTS << SEGMENT_SHIFT);
  guint64 map = sts_fake_put(self, (guint8[N_SEGMENTS]){0, 1, 2, 3, 0xff, 0xff, 0xff, 0xff}, N_SEGMENTS);
  statics->heaps =
      FAKE_WORDS(self, 1, FAKE_WORDS(self, FAKE_WORDS(self, heap, statics->high, map, SEGMENT_SHIFT)));
  statics->interpreter = FAKE_WORDS(self, statics->high - 128, 128);
  return code;
}

StsFakeProcess *sts_fake_jvm_new(guint major) {
  enum { FRAME = 14, N_WORDS = 18 };
  StsFakeProcess *self = sts_fake_process_new(&sts_hotspot_runtime);
  guint64 address = FAKE_PUT(self, Statics, major),
          stack = sts_fake_put(self, NULL, sizeof(guint64[N_WORDS]));
  Statics *statics = FAKE_AT(Statics, address);
  guint64 *words = FAKE_AT(guint64, stack), frame = stack + sizeof(guint64[FRAME]);
  guint64 code = put_code_cache(self, statics, major > 17);
  guint64 method = put_method(self, put_symbol(self, "main"), 30, major > 17);

  statics->heap = FAKE_WORDS(self, 0);
  statics->counters = FAKE_WORDS(self, 0, 0, 0, (guint64)1 << 32 | 32, (guint64)32 << 32, 0, 24, 0);
  self->n_unloads = put_text(self, "java.cls.unloadedClasses") - 8;
  put_threads(self, statics);
  describe_structs(self, address);
  words[2] = frame;
  words[3] = statics->high - 64;
  words[FRAME - 8] = *FAKE_AT(guint64, method) + sizeof(Constant) + 9;
  words[FRAME - 3] = method;
  words[FRAME - 1] = frame + 16;
  words[FRAME + 1] = statics->high - 256;
  sts_fake_set_stack(self, code + 100, stack, sizeof(guint64[N_WORDS]), 0);
  return self;
}
