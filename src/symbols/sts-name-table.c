#include "sts-name-table.h"

#include <setjmp.h>

/* Keeps libiberty from declaring a basename() that differs from the C library's. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

typedef struct {
  guint64 start, end;
  const char *name;
  guint32 rank;
  gboolean is_label;
} Entry;

struct _StsNameTable {
  GArray *entries;
  GStringChunk *names;
  gboolean sorted;
};

StsNameTable *sts_name_table_new(void) {
  StsNameTable *self = g_new0(StsNameTable, 1);

  self->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  self->names = g_string_chunk_new(256);
  return self;
}

void sts_name_table_free(StsNameTable *self) {
  g_array_unref(self->entries);
  g_string_chunk_free(self->names);
  g_free(self);
}

static const Entry *last_entry(const StsNameTable *self) {
  return &g_array_index(self->entries, Entry, self->entries->len - 1);
}

static void add_entry(StsNameTable *self, Entry entry, gssize length) {
  if (entry.end <= entry.start || length == 0 || !*entry.name)
    return;
  entry.name = g_string_chunk_insert_len(self->names, entry.name, length);
  /* Names that come in order, between look-ups, need no sorting. */
  if (self->entries->len > 0 && entry.start < MAX(last_entry(self)->end, last_entry(self)->start + 1))
    self->sorted = FALSE;
  g_array_append_val(self->entries, entry);
}

void sts_name_table_add(StsNameTable *self, guint64 start, guint64 size, const char *name, gssize length,
                        guint32 rank) {
  add_entry(self, (Entry){start, start + size, name, rank, FALSE}, length);
}

void sts_name_table_add_label(StsNameTable *self, guint64 start, guint64 limit, const char *name,
                              gssize length, guint32 rank) {
  add_entry(self, (Entry){start, limit, name, rank, TRUE}, length);
}

void sts_name_table_add_gap(StsNameTable *self, guint64 address) {
  g_array_append_vals(self->entries, &(Entry){address, address, .is_label = TRUE}, 1);
  self->sorted = FALSE;
}

void sts_name_table_add_jit_map(StsNameTable *self, const char *text) {
  for (guint32 line = 0; *text; line++) {
    const char *end = strchrnul(text, '\n');
    char *at;
    guint64 start = g_ascii_strtoull(text, &at, 16), size = g_ascii_strtoull(at, &at, 16);

    /* Memory is used again for new code, so later lines win. */
    if (at < end && *at == ' ')
      sts_name_table_add(self, start, size, at + 1, (gssize)strcspn(at + 1, "\r\n"), line);
    text = end + strspn(end, "\r\n\t ");
  }
}

gboolean sts_name_table_is_empty(const StsNameTable *self) {
  return self->entries->len == 0;
}

void sts_name_table_foreach(const StsNameTable *self, StsNameFunc visit, gpointer data) {
  for (guint i = 0; i < self->entries->len; i++) {
    const Entry *entry = &g_array_index(self->entries, Entry, i);
    if (!entry->is_label)
      visit(entry->name, entry->start, entry->end - entry->start, data);
  }
}

static int compare_entries(gconstpointer left, gconstpointer right) {
  const Entry *a = left, *b = right;

  if (a->start != b->start)
    return a->start < b->start ? -1 : 1;
  if (a->is_label != b->is_label)
    return a->is_label - b->is_label;
  return (a->rank < b->rank) - (a->rank > b->rank);
}

static void sort(StsNameTable *self) {
  Entry *entries = (Entry *)self->entries->data;
  guint n_kept = 0;

  if (self->sorted)
    return;
  g_array_sort(self->entries, compare_entries);
  for (guint i = 0; i < self->entries->len; i++) {
    const Entry *last = n_kept > 0 ? &entries[n_kept - 1] : NULL;
    gboolean is_inner_label = last && entries[i].is_label && !last->is_label && entries[i].start < last->end;
    if (!last || (last->start != entries[i].start && !is_inner_label))
      entries[n_kept++] = entries[i];
  }
  g_array_set_size(self->entries, n_kept);
  self->sorted = TRUE;
}

guint64 sts_name_table_get_start(StsNameTable *self) {
  sort(self);
  return g_array_index(self->entries, Entry, 0).start;
}

const char *sts_name_table_find_extent(StsNameTable *self, guint64 address, guint64 *start, guint64 *size) {
  sort(self);
  const Entry *entries = (const Entry *)self->entries->data;
  guint low = 0, high = self->entries->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (entries[middle].start <= address)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == 0 || address >= entries[low - 1].end)
    return NULL;
  *start = entries[low - 1].start;
  *size = entries[low - 1].end - *start;
  return entries[low - 1].name;
}

const char *sts_name_table_find(StsNameTable *self, guint64 address) {
  guint64 start, size;

  return sts_name_table_find_extent(self, address, &start, &size);
}

typedef struct {
  GString *name;
  jmp_buf when_full;
} Demangling;

/* Symbols refer back to their own parts, so a short one can spell out a name of any length. */
static void append_part(const char *part, size_t length, void *data) {
  Demangling *self = data;

  if (g_string_append_len(self->name, part, (gssize)length)->len > STS_MAX_FUNCTION_NAME)
    longjmp(self->when_full, 1);
}

static void spell_out(const char *symbol, Demangling *self) {
  if (setjmp(self->when_full) != 0)
    return;
  /* Rust goes first: its older symbols are also valid C++, with a hash for their last part. */
  if (rust_demangle_callback(symbol, DMGL_NO_OPTS, append_part, self))
    return;
  g_string_truncate(self->name, 0);
  if (!cplus_demangle_v3_callback(symbol, DMGL_NO_OPTS, append_part, self))
    g_string_assign(self->name, symbol);
}

char *sts_demangle(const char *symbol) {
  g_autofree char *bare = g_strndup(symbol, strnlen(symbol, STS_MAX_FUNCTION_NAME + 1));
  char *version = strchr(bare, '@');
  Demangling demangling = {g_string_new(NULL)};

  if (version && version > bare && (version[1] == '@' || g_ascii_isupper(version[1])))
    *version = '\0';
  spell_out(bare, &demangling);
  if (demangling.name->len > STS_MAX_FUNCTION_NAME)
    g_string_append(g_string_truncate(demangling.name, STS_MAX_FUNCTION_NAME), "…");
  return g_string_free(demangling.name, FALSE);
}
