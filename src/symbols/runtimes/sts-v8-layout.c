#include "sts-v8-layout.h"

#include "sts-runtime.h"

static const char *const fields[] = {
    "function_shared",     "shared_scope",   "shared_script",  "scope_variables", "scope_start",
    "bytecodes_positions", "bytecodes_data", "code_data",      "code_positions",  "code_size",
    "data_literals",       "data_shared",    "data_inlinings", "position_flags",  NULL};

G_STATIC_ASSERT(sizeof(StsV8Version) == (G_N_ELEMENTS(fields) - 1) * sizeof(gint32));

enum { MAP_TYPE = 12, MAX_BYTE_ARRAY = 4 << 20, MAX_NAME = 1024, MAX_PIECES = 4096 };

/* A string's type, and its fields. */
enum { FIRST_OTHER_TYPE = 128, SHAPE_MASK = 7, ONE_BYTE = 8, UNCACHED = 16 };
enum { SEQUENTIAL = 0, JOINED = 1, EXTERNAL = 2, SLICED = 3, THIN = 5 };
enum { STRING_LENGTH = 12, STRING_FIRST = 16, STRING_SECOND = 24 };

static guint read_constant(const StsV8Layout *self, const StsExports *exports, const char *name) {
  return sts_peek(self->memory, sts_exports_find(exports, name, NULL), 4);
}

gboolean sts_v8_layout_read(StsV8Layout *self, const StsMemory *memory, const StsExports *exports,
                            guint version[2]) {
  guint64 n_sizes = 0;
  guint64 sizes =
      sts_exports_find(exports, "_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE", &n_sizes);

  *self = (StsV8Layout){memory};
  version[0] = read_constant(self, exports, "_ZN2v88internal7Version6major_E");
  version[1] = read_constant(self, exports, "_ZN2v88internal7Version6minor_E");
  g_autofree char *name = g_strdup_printf("%u.%u", version[0], version[1]);
  if (!sts_runtime_read_layout("V8", name, fields, (gint32 *)&self->version))
    return FALSE;
  self->bytecodes_type = read_constant(self, exports, "v8dbg_type_BytecodeArray__BYTECODE_ARRAY_TYPE");
  self->code_type = read_constant(self, exports, "v8dbg_type_Code__CODE_TYPE");
  self->shared_type =
      read_constant(self, exports, "v8dbg_type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE");
  self->scope_type = read_constant(self, exports, "v8dbg_type_ScopeInfo__SCOPE_INFO_TYPE");
  self->script_type = read_constant(self, exports, "v8dbg_type_Script__SCRIPT_TYPE");
  /* Another way of building V8 moves these. */
  if (!self->bytecodes_type || !self->code_type || !self->shared_type || !self->scope_type ||
      !self->script_type ||
      read_constant(self, exports, "v8dbg_class_JSFunction__shared__SharedFunctionInfo") !=
          self->version.function_shared ||
      read_constant(self, exports, "v8dbg_class_BytecodeArray__data__uintptr_t") !=
          self->version.bytecodes_data)
    return FALSE;
  self->bytecode_sizes = sts_peek_bytes(memory, sizes, MIN(n_sizes, 3 * 256));
  return TRUE;
}

void sts_v8_layout_clear(StsV8Layout *self) {
  g_clear_pointer(&self->bytecode_sizes, g_bytes_unref);
}

guint64 sts_v8_get(const StsV8Layout *self, guint64 object, guint64 offset) {
  return sts_v8_is_object(object) ? sts_peek(self->memory, sts_v8_locate(object, offset), 8) : 0;
}

guint sts_v8_get_type(const StsV8Layout *self, guint64 object) {
  guint64 map = sts_v8_get(self, object, 0);
  guint16 type;

  return sts_v8_is_object(map) &&
                 sts_memory_read(self->memory, sts_v8_locate(map, MAP_TYPE), &type, sizeof type)
             ? type
             : G_MAXUINT;
}

GBytes *sts_v8_read_byte_array(const StsV8Layout *self, guint64 array) {
  guint64 length = sts_v8_get(self, array, STS_V8_ARRAY_LENGTH);

  return sts_v8_is_integer(length) && (guint32)sts_v8_get_integer(length) <= MAX_BYTE_ARRAY
             ? sts_peek_bytes(self->memory, sts_v8_locate(array, STS_V8_ARRAY_ITEMS),
                              sts_v8_get_integer(length))
             : NULL;
}

static guint32 get_length(const StsV8Layout *self, guint64 string) {
  return sts_peek(self->memory, sts_v8_locate(string, STRING_LENGTH), 4);
}

/* A stretch of a string that is still to be read. */
typedef struct {
  guint64 string;
  guint32 start, length;
} Piece;

static gboolean append_flat(const StsV8Layout *self, guint type, const Piece *piece, GArray *units) {
  gsize width = type & ONE_BYTE ? 1 : 2;
  guint64 data = (type & SHAPE_MASK) == SEQUENTIAL ? sts_v8_locate(piece->string, STRING_FIRST)
                 : type & UNCACHED                 ? 0
                                                   : sts_v8_get(self, piece->string, STRING_SECOND);
  g_autoptr(GBytes) bytes =
      data ? sts_peek_bytes(self->memory, data + piece->start * width, piece->length * width) : NULL;

  if (!bytes)
    return FALSE;
  const guint8 *at = g_bytes_get_data(bytes, NULL);
  guint first = units->len;
  g_array_set_size(units, first + piece->length);
  for (guint32 i = 0; i < piece->length; i++, at += width)
    g_array_index(units, gunichar2, first + i) = width == 1 ? at[0] : at[0] | at[1] << 8;
  return TRUE;
}

static gboolean take_piece(const StsV8Layout *self, Piece piece, GArray *pieces, GArray *units) {
  guint type = sts_v8_get_type(self, piece.string), shape = type & SHAPE_MASK;

  if (type >= FIRST_OTHER_TYPE || (guint64)piece.start + piece.length > get_length(self, piece.string))
    return FALSE;
  if (shape == SEQUENTIAL || shape == EXTERNAL)
    return append_flat(self, type, &piece, units);
  Piece first = {sts_v8_get(self, piece.string, STRING_FIRST), piece.start, piece.length};
  if (shape == SLICED) {
    first.start += (guint32)sts_v8_get_integer(sts_v8_get(self, piece.string, STRING_SECOND));
  } else if (shape == JOINED) {
    guint32 seam = get_length(self, first.string);
    first.length = MIN(piece.length, seam - MIN(seam, piece.start));
    g_array_append_vals(pieces,
                        &(Piece){sts_v8_get(self, piece.string, STRING_SECOND),
                                 piece.start - MIN(seam, piece.start), piece.length - first.length},
                        1);
  }
  g_array_append_val(pieces, first);
  return shape == SLICED || shape == JOINED || shape == THIN;
}

GArray *sts_v8_read_units(const StsV8Layout *self, guint64 string, guint32 max_length) {
  g_autoptr(GArray) units = g_array_new(FALSE, FALSE, sizeof(gunichar2));
  g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
  Piece piece = {string, 0, sts_v8_is_object(string) ? get_length(self, string) : 0};

  if (piece.length == 0 || piece.length > max_length)
    return NULL;
  g_array_append_val(pieces, piece);
  for (guint i = 0; pieces->len > 0; i++) {
    piece = g_array_index(pieces, Piece, pieces->len - 1);
    g_array_set_size(pieces, pieces->len - 1);
    if (i == MAX_PIECES || (piece.length > 0 && !take_piece(self, piece, pieces, units)))
      return NULL;
  }
  return g_steal_pointer(&units);
}

char *sts_v8_read_name(const StsV8Layout *self, guint64 string) {
  g_autoptr(GArray) units = sts_v8_read_units(self, string, MAX_NAME);

  return units ? g_utf16_to_utf8((const gunichar2 *)units->data, units->len, NULL, NULL, NULL) : NULL;
}
