#include "sts-hotspot-methods.h"

#include "sts-scripts.h"

enum { MAX_LINES_SIZE = 1 << 15, LONG_PAIR = 0xff };

/* The first that fits counts. The JDK's tools are programs like any other. */
static const struct {
  const char *prefix;
  gboolean is_jdks;
} packages[] = {
    {"com/sun/tools/", FALSE}, {"com/sun/source/", FALSE}, {"jdk/javadoc/", FALSE}, {"com/sun/", TRUE},
    {"java/", TRUE},           {"javax/", TRUE},           {"jdk/", TRUE},          {"sun/", TRUE}};

static gboolean is_in_jdk(const char *class_name) {
  for (gsize i = 0; i < G_N_ELEMENTS(packages); i++)
    if (g_str_has_prefix(class_name, packages[i].prefix))
      return packages[i].is_jdks;
  return FALSE;
}

/* Lambdas' classes have their address in their name. */
static gboolean is_hidden(const char *class_name) {
  return strstr(class_name, "+0x") ||
         (g_str_has_prefix(class_name, "java/lang/invoke/") && g_str_has_suffix(class_name, "$Holder"));
}

/* A class knows only its file's name. By convention the package is its folder. */
static char *place_file(const char *class_name, const char *file) {
  const char *slash = strrchr(class_name, '/');

  return file ? g_strdup_printf("%.*s%s", slash ? (int)(slash + 1 - class_name) : 0, class_name, file) : NULL;
}

StsHotspotMethod *sts_hotspot_method_read(const StsHotspotTables *tables, guint64 address) {
  const StsMemory *memory = tables->memory;
  guint64 constant = sts_peek(memory, address + tables->method_constant, 8);
  g_autoptr(GBytes) head = sts_peek_bytes(memory, constant, tables->constant_size);

  if (!head)
    return NULL;
  guint64 pool = sts_bytes_get_number(head, tables->constant_pool, 8);
  guint64 class = sts_peek(memory, pool + tables->pool_class, 8);
  if (class == 0)
    return NULL;
  g_autofree char *class_name =
      sts_hotspot_read_symbol(tables, sts_peek(memory, class + tables->class_name, 8));
  g_autofree char *name =
      sts_hotspot_read_pool_symbol(tables, pool, sts_bytes_get_number(head, tables->constant_name, 2));
  if (!class_name || !name)
    return NULL;
  g_autofree char *file =
      sts_hotspot_read_pool_symbol(tables, pool, sts_peek(memory, pool + tables->pool_source, 2));

  StsHotspotMethod *self = g_new(StsHotspotMethod, 1);
  *self = (StsHotspotMethod){g_strdelimit(g_strconcat(class_name, ".", name, NULL), "/", '.'),
                             place_file(class_name, file),
                             is_in_jdk(class_name),
                             is_hidden(class_name),
                             constant + tables->constant_size,
                             sts_bytes_get_number(head, tables->constant_code_size, 2)};
  self->is_lasting =
      self->is_jdks && !self->is_hidden && !strstr(class_name, "/Generated") && !strstr(class_name, "$Proxy");
  guint64 size = 8 * sts_bytes_get_number(head, tables->constant_words, 4);
  guint64 before_lines = tables->constant_size + self->code_size;
  if (sts_bytes_get_number(head, tables->constant_flags, 2) & tables->has_lines && size > before_lines)
    self->lines = sts_peek_bytes(memory, constant + before_lines, MIN(size - before_lines, MAX_LINES_SIZE));
  return self;
}

void sts_hotspot_method_free(StsHotspotMethod *self) {
  g_free(self->name);
  g_free(self->file);
  g_clear_pointer(&self->lines, g_bytes_unref);
  g_free(self);
}

guint64 sts_hotspot_method_hash(const StsHotspotMethod *self) {
  return sts_hash_mix(self->code) ^
         sts_id_pair(g_str_hash(self->name), self->lines ? g_bytes_hash(self->lines) : 0);
}

static guint32 unpack_signed(const StsHotspotTables *tables, StsByteCursor *bytes) {
  guint32 folded = sts_hotspot_unpack(tables, bytes);

  return folded >> 1 ^ -(folded & 1);
}

/* The table is steps of an index and a line, in no order. */
static guint32 find_line(const StsHotspotMethod *self, const StsHotspotTables *tables, guint32 wanted) {
  StsByteCursor bytes = sts_byte_cursor_of(self->lines);
  guint32 index = 0, line = 0, best_index = 0, best_line = 0;

  for (guint8 pair; (pair = sts_byte_cursor_take(&bytes)) != 0;) {
    index += pair == LONG_PAIR ? unpack_signed(tables, &bytes) : pair >> 3;
    line += pair == LONG_PAIR ? unpack_signed(tables, &bytes) : pair & 7;
    if (bytes.ran_out)
      break;
    if (index == wanted)
      return line;
    if (index < wanted && index >= best_index) {
      best_index = index;
      best_line = line;
    }
  }
  return bytes.ran_out ? 0 : best_line;
}

void sts_hotspot_method_add_frame(const StsHotspotMethod *self, const StsHotspotTables *tables, gint32 index,
                                  GString *frames) {
  if (!self->is_hidden)
    sts_code_frames_add(frames, &(StsCodeFrame){self->name, self->is_jdks ? "[JDK]" : STS_JAVA_MODULE,
                                                self->file, find_line(self, tables, MAX(index, 0))});
}
