/* The objects are laid out as in Node 22. */
#include "sts-fake-process.h"
#include "sts-jit-runtimes.h"

enum {
  ONE_BYTE_STRING = 8,
  JOINED_STRING = 9,
  SCRIPT = 167,
  BYTECODES = 205,
  CODE = 206,
  SCOPE = 272,
  SHARED = 274,
  OTHER = 300
};

#define INTEGER(value) ((guint64)(guint32)(value) << 32)
#define OBJECT(self, type, ...) (FAKE_WORDS(self, put_map(self, type), __VA_ARGS__) + 1)
#define POSITION(character, inlining) (((guint64)(character) + 1) << 1 | ((guint64)((inlining) + 1)) << 31)

static guint64 put_map(StsFakeProcess *self, guint type) {
  return FAKE_WORDS(self, 0, (guint64)type << 32) + 1;
}

/* For strings and arrays of bytes. */
static guint64 put_bytes(StsFakeProcess *self, guint type, const void *bytes, gsize size) {
  guint64 object = OBJECT(self, type, INTEGER(size));

  sts_fake_put(self, bytes, size);
  return object;
}

static guint64 put_string(StsFakeProcess *self, const char *text) {
  return put_bytes(self, ONE_BYTE_STRING, text, strlen(text));
}

static void append_number(GByteArray *bytes, guint64 number) {
  for (; number >= 0x80; number >>= 7)
    g_byte_array_append(bytes, &(guint8){0x80 | (number & 0x7f)}, 1);
  g_byte_array_append(bytes, &(guint8){number}, 1);
}

/* The first position holds from the entry on, and the second, which must be larger, from @offset on. */
static guint64 put_positions(StsFakeProcess *self, guint64 first, guint offset, guint64 second) {
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  const guint64 numbers[] = {1, 2 * first, 2 * ((guint64)offset + 1), 2 * (second - first)};

  for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
    append_number(bytes, numbers[i]);
  return put_bytes(self, OTHER, bytes->data, bytes->len);
}

/* A function of two lines, each of ten characters, whose second begins with bytecode 3. */
static guint64 put_shared(StsFakeProcess *self, guint64 script, const char *name, guint line) {
  guint64 positions = put_positions(self, POSITION(10 * line - 10, -1), 3, POSITION(10 * line, -1));
  guint64 bytecodes = OBJECT(self, BYTECODES, INTEGER(8), 0, positions, 0, 0, 0, 0, 0x0404040405060405);
  guint64 scope =
      OBJECT(self, SCOPE, 0, 0, INTEGER(1), put_string(self, "variable"), 0, put_string(self, name), 0, 0);

  return OBJECT(self, SHARED, bytecodes, scope, 0, script);
}

static guint64 get_bytecodes(guint64 shared) {
  return *FAKE_AT(guint64, shared + 7);
}

/* Returns the address of its instructions. */
static guint64 put_code(StsFakeProcess *self, guint64 data, guint64 positions) {
  enum { SIZE = 64 };
  guint64 code = OBJECT(self, CODE, data, positions, 0, 0, 0, INTEGER(SIZE), 0),
          stream = OBJECT(self, OTHER, code, 0, 0);
  guint64 start = sts_fake_put(self, NULL, SIZE);

  *FAKE_AT(guint64, code + 31) = stream;
  *FAKE_AT(guint64, code + 39) = start;
  return start;
}

static void export_constants(StsFakeProcess *self, guint minor) {
  const struct {
    const char *name;
    guint32 value;
  } constants[] = {{"_ZN2v88internal7Version6major_E", 12},
                   {"_ZN2v88internal7Version6minor_E", minor},
                   {"v8dbg_type_BytecodeArray__BYTECODE_ARRAY_TYPE", BYTECODES},
                   {"v8dbg_type_Code__CODE_TYPE", CODE},
                   {"v8dbg_type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE", SHARED},
                   {"v8dbg_type_ScopeInfo__SCOPE_INFO_TYPE", SCOPE},
                   {"v8dbg_type_Script__SCRIPT_TYPE", SCRIPT},
                   {"v8dbg_class_JSFunction__shared__SharedFunctionInfo", 32},
                   {"v8dbg_class_BytecodeArray__data__uintptr_t", 64}};
  static const guint8 sizes[3][7] = {{1, 1, 1, 1, 1, 2, 1}, {1, 1, 1, 1, 1, 3, 1}, {1, 1, 1, 1, 1, 5, 1}};

  for (gsize i = 0; i < G_N_ELEMENTS(constants); i++)
    sts_fake_export(self, constants[i].name, &constants[i].value, 4);
  sts_fake_export(self, "_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE", sizes, sizeof sizes);
}

StsFakeProcess *sts_fake_v8_new(guint minor) {
  enum { FRAME_SIZE = 64, SLOTS_SIZE = 48, N_FRAMES = 3 };
  StsFakeProcess *self = sts_fake_process_new(&sts_v8_runtime);
  guint64 half = put_string(self, "123456789\n123456789\n12345678\r\n123456789\n");
  guint64 source = OBJECT(self, JOINED_STRING, INTEGER(80), half, half);
  guint64 script =
      OBJECT(self, SCRIPT, source, put_string(self, "file:///srv/my%20shop.mjs"), 0, 0, 0, 0, 0, INTEGER(7));
  guint64 check = put_shared(self, script, "check", 1), pay = put_shared(self, script, "pay", 3);
  guint64 serve = put_shared(self, script, "serve", 5), start = put_shared(self, script, "main", 7);
  guint64 inlinings = put_bytes(self, OTHER, (guint64[]){POSITION(35, -1), 0}, 16);
  guint64 data = OBJECT(self, OTHER, INTEGER(8), 0, 0, OBJECT(self, OTHER, INTEGER(1), check | 2), 0, 0, 0,
                        pay, inlinings);
  guint64 optimized = put_code(self, data, put_positions(self, POSITION(20, -1), 16, POSITION(12, 0)));
  guint64 baseline =
      put_code(self, get_bytecodes(serve), put_bytes(self, OTHER, (guint8[]){8, 8, 8, 8, 8}, 5));
  guint64 context = put_map(self, OTHER), function = OBJECT(self, OTHER, 0, 0, 0, start);
  guint64 paying = OBJECT(self, OTHER, 0, 0, 0, pay);
  guint64 serving = OBJECT(self, OTHER, 0, 0, 0, serve),
          frame = GPOINTER_TO_SIZE(self->bytes) + self->size + SLOTS_SIZE;

  /* Each frame is six slots, its caller's frame pointer and the return address. The interpreter is at 1
   * << 40. */
  guint64 stack = FAKE_WORDS(self, 0, 0, 0, 1, paying, context, frame + FRAME_SIZE, baseline + 30);
  FAKE_WORDS(self, 0, context, get_bytecodes(serve), 1, serving, context, frame + FRAME_SIZE + FRAME_SIZE,
             (guint64)1 << 40);
  FAKE_WORDS(self, 0, INTEGER(63 + 2), get_bytecodes(start), 1, function, context, 0, 0);
  sts_symbols_map(self->symbols, 10, &(StsMapping){((guint64)1 << 40) - 4096, 8192, .path = "[interpreter]"});
  sts_fake_set_stack(self, optimized + 20, stack, (gsize)N_FRAMES * FRAME_SIZE, frame);
  self->function_slot = function + 31;
  self->optimized_slot = paying + 31;
  self->other_function = check;
  export_constants(self, minor);
  return self;
}
