#include "sts-v8-functions.h"

#include "sts-scripts.h"

enum { SCRIPT_SOURCE = 8, SCRIPT_NAME = 16, SCRIPT_FIRST_LINE = 24, SCRIPT_ID = 64, SCOPE_N_VARIABLES = 24 };

/* From this many on, a scope has its variables' names in a table of their own. */
enum { MIN_NAMES_IN_TABLE = 75 };

enum { MAX_SOURCE_LENGTH = 64 << 20, MAX_SCRIPTS = 1 << 14, MAX_LINES = 8 << 20 };

typedef struct {
  guint64 id;
  char *name;
  guint32 first_line;
  GArray *line_starts; /* guint32, of the second and later ones; NULL if the source cannot be read */
} Script;

struct _StsV8Scripts {
  const StsV8Layout *layout;
  GHashTable *scripts; /* by address */
  gsize n_lines;
};

static void script_free(gpointer data) {
  Script *script = data;

  g_free(script->name);
  g_clear_pointer(&script->line_starts, g_array_unref);
  g_free(script);
}

StsV8Scripts *sts_v8_scripts_new(const StsV8Layout *layout) {
  StsV8Scripts *self = g_new(StsV8Scripts, 1);

  *self = (StsV8Scripts){layout, g_hash_table_new_full(sts_hash_direct, NULL, NULL, script_free)};
  return self;
}

void sts_v8_scripts_free(StsV8Scripts *self) {
  g_hash_table_unref(self->scripts);
  g_free(self);
}

static GArray *find_line_starts(const GArray *source) {
  enum { LINE_SEPARATOR = 0x2028, PARAGRAPH_SEPARATOR = 0x2029 };
  GArray *starts = g_array_new(FALSE, FALSE, sizeof(guint32));
  const gunichar2 *units = (const gunichar2 *)source->data;

  for (guint32 next = 1; next <= source->len; next++) {
    gunichar2 unit = units[next - 1];
    if (unit == '\n' || unit == LINE_SEPARATOR || unit == PARAGRAPH_SEPARATOR ||
        (unit == '\r' && (next == source->len || units[next] != '\n')))
      g_array_append_val(starts, next);
  }
  return starts;
}

/* A module of ECMAScript is known by its URL. */
static char *read_script_name(const StsV8Layout *layout, guint64 address) {
  g_autofree char *name = sts_v8_read_name(layout, sts_v8_get(layout, address, SCRIPT_NAME));
  char *path = name && g_str_has_prefix(name, "file://") ? g_filename_from_uri(name, NULL, NULL) : NULL;

  return path ? path : g_steal_pointer(&name);
}

static const Script *find_script(StsV8Scripts *self, guint64 address) {
  const StsV8Layout *layout = self->layout;
  Script *script = g_hash_table_lookup(self->scripts, GSIZE_TO_POINTER(address));
  guint64 id = sts_v8_get(layout, address, SCRIPT_ID);

  if (sts_v8_get_type(layout, address) != layout->script_type)
    return NULL;
  if (script && script->id == id)
    return script;
  if (g_hash_table_size(self->scripts) >= MAX_SCRIPTS || self->n_lines >= MAX_LINES) {
    g_hash_table_remove_all(self->scripts);
    self->n_lines = 0;
  }
  g_autoptr(GArray) source =
      sts_v8_read_units(layout, sts_v8_get(layout, address, SCRIPT_SOURCE), MAX_SOURCE_LENGTH);
  script = g_new(Script, 1);
  *script = (Script){id, read_script_name(layout, address),
                     1U + sts_v8_get_integer(sts_v8_get(layout, address, SCRIPT_FIRST_LINE)),
                     source ? find_line_starts(source) : NULL};
  self->n_lines += source ? script->line_starts->len : 0;
  g_hash_table_insert(self->scripts, GSIZE_TO_POINTER(address), script);
  return script;
}

static guint32 find_line(const Script *script, gint32 position) {
  if (!script->line_starts || position < 0)
    return 0;
  guint low = 0, high = script->line_starts->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(script->line_starts, guint32, middle) <= (guint32)position)
      low = middle + 1;
    else
      high = middle;
  }
  return script->first_line + low;
}

/* After a scope's variables come its function's name, a slot, and the name that the parser inferred. */
static char *name_function(const StsV8Layout *layout, guint64 scope, const Script *script) {
  guint64 count = (guint32)sts_v8_get_integer(sts_v8_get(layout, scope, SCOPE_N_VARIABLES));
  guint64 at = layout->version.scope_variables + 8 * (count + (count < MIN_NAMES_IN_TABLE ? count : 1));
  char *name = sts_v8_read_name(layout, sts_v8_get(layout, scope, at));
  guint64 inferred = sts_v8_get(layout, scope, at + 16);

  if (name || (name = sts_v8_read_name(layout, inferred)))
    return name;
  guint64 start_at = layout->version.scope_start ? layout->version.scope_start
                                                 : at + (sts_v8_is_integer(inferred) ? 16 : 24);
  guint64 start = sts_v8_get(layout, scope, start_at);
  guint32 line = sts_v8_is_integer(start) ? find_line(script, sts_v8_get_integer(start)) : 0;
  g_autofree char *file = script->name ? g_path_get_basename(script->name) : NULL;
  return file && line > 0 ? g_strdup_printf("(anonymous %s:%u)", file, line) : g_strdup("(anonymous)");
}

gboolean sts_v8_scripts_add_frame(StsV8Scripts *self, guint64 shared, gint32 position, GString *frames) {
  const StsV8Layout *layout = self->layout;
  guint64 scope = sts_v8_get(layout, shared, layout->version.shared_scope);

  if (sts_v8_get_type(layout, shared) != layout->shared_type ||
      sts_v8_get_type(layout, scope) != layout->scope_type)
    return FALSE;
  const Script *script = find_script(self, sts_v8_get(layout, shared, layout->version.shared_script));
  if (!script)
    return FALSE;
  g_autofree char *name = name_function(layout, scope, script);
  gboolean is_nodes = script->name && g_str_has_prefix(script->name, "node:");
  sts_code_frames_add(frames, &(StsCodeFrame){name, is_nodes ? "[Node.js]" : STS_JAVASCRIPT_MODULE,
                                              script->name, find_line(script, position)});
  return TRUE;
}

StsV8Position sts_v8_position_unpack(guint64 packed) {
  enum { IS_EXTERNAL = 1, POSITION_BITS = 30, INLINING_BITS = 16 };

  return (StsV8Position){packed & IS_EXTERNAL ? -1 : (gint32)(packed >> 1 & ((1 << POSITION_BITS) - 1)) - 1,
                         (gint32)(packed >> (1 + POSITION_BITS) & ((1 << INLINING_BITS) - 1)) - 1};
}

static guint64 take_number(StsByteCursor *bytes) {
  guint64 number = 0;

  for (guint shift = 0; shift < 64; shift += 7) {
    guint8 byte = sts_byte_cursor_take(bytes);
    number |= (guint64)(byte & 0x7f) << shift;
    if (byte < 0x80)
      break;
  }
  return number;
}

/* The table is steps of an offset and of a position, whose lowest bit is its sign. */
StsV8Position sts_v8_position_find(const StsV8Layout *layout, guint64 table, gint32 offset) {
  g_autoptr(GBytes) packed = sts_v8_read_byte_array(layout, table);
  StsByteCursor bytes = sts_byte_cursor_of(packed);
  guint64 position = 0;

  for (gint64 at = -1;;) {
    at += (guint32)(take_number(&bytes) >> layout->version.position_flags);
    guint64 step = take_number(&bytes);
    if (bytes.ran_out || at > offset)
      return sts_v8_position_unpack(position);
    position += step >> 1 ^ -(step & 1);
  }
}

/* The table has the size of the prologue, and then that of each bytecode's code. */
gint32 sts_v8_find_baseline_bytecode(const StsV8Layout *layout, guint64 table, guint64 bytecodes,
                                     guint32 offset) {
  enum { N_WIDTHS = 3, N_PREFIXES = 4, MAX_BYTECODES = 4 << 20 };
  guint32 length = sts_v8_get_integer(sts_v8_get(layout, bytecodes, STS_V8_ARRAY_LENGTH));
  g_autoptr(GBytes) packed = sts_v8_read_byte_array(layout, table);
  g_autoptr(GBytes) code = sts_peek_bytes(
      layout->memory, sts_v8_locate(bytecodes, layout->version.bytecodes_data), MIN(length, MAX_BYTECODES));
  StsByteCursor sizes = sts_byte_cursor_of(packed);
  guint64 end = take_number(&sizes);

  if (!code || !layout->bytecode_sizes)
    return -1;
  gsize n_kinds = g_bytes_get_size(layout->bytecode_sizes) / N_WIDTHS;
  for (gsize at = 0; at < g_bytes_get_size(code);) {
    end += take_number(&sizes);
    if (sizes.ran_out)
      break;
    if (offset < end)
      return (gint32)at;
    guint64 kind = sts_bytes_get_number(code, at, 1), width = kind < N_PREFIXES ? 1 + kind % 2 : 0;
    if (width > 0)
      kind = sts_bytes_get_number(code, ++at, 1);
    guint64 size = sts_bytes_get_number(layout->bytecode_sizes, width * n_kinds + kind, 1);
    if (size == 0)
      break;
    at += size;
  }
  return -1;
}
