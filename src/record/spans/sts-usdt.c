#include "sts-usdt.h"

#include "sts-instruction.h"
#include "sts-site.h"

enum { NOTE_TYPE = 3, BOTH_ENDS = STS_SITE_ENTERS | STS_SITE_RETURNS };

/* Followed by the provider and the name. */
typedef struct {
  guint64 address, base, semaphore;
} Note;

static const char *const beginnings[] = {"start", "begin", "entry", "enter", NULL};
static const char *const endings[] = {"done", "end", "return", "entered", "finish", "commit", "abort", NULL};

char *sts_usdt_spell(const char *name) {
  const char *colon = strchrnul(name, ':');
  GString *spelled = g_string_new_len(name, colon - name);

  for (const char *at = colon; *at; at++)
    if (*at != '_' || at[1] != '_')
      g_string_append_c(spelled, *at == '_' ? '-' : *at);
  return g_string_free(spelled, FALSE);
}

static gboolean is_nop(const StsProbedBinary *binary, guint64 address) {
  gsize size;
  const guint8 *code = sts_probed_binary_get_code(binary, address, &size);
  StsInstruction instruction;

  return code && sts_instruction_decode(code, size, address, &instruction) && instruction.is_nop;
}

static void add_probe(GHashTable *pairs, const StsProbedBinary *binary, const char *bytes, gsize size) {
  g_autofree char *texts = g_malloc0(size + 2);
  Note note;

  memcpy(&note, bytes, sizeof note);
  memcpy(texts, bytes + sizeof note, size - sizeof note);
  g_autofree char *whole = g_strconcat(texts, ":", texts + strlen(texts) + 1, NULL);
  g_autofree char *name = sts_usdt_spell(whole);
  char *hyphen = strrchr(strchr(name, ':'), '-');
  guint32 roles = !hyphen                                   ? 0
                  : g_strv_contains(beginnings, hyphen + 1) ? STS_SITE_ENTERS
                  : g_strv_contains(endings, hyphen + 1)    ? STS_SITE_RETURNS
                                                            : 0;
  guint64 semaphore = note.semaphore != 0 ? sts_probed_binary_to_offset(binary, note.semaphore) : 0;

  if (roles == 0 || !is_nop(binary, note.address) || semaphore > G_MAXUINT32)
    return;
  *hyphen = '\0';
  if (!g_hash_table_contains(pairs, name))
    g_hash_table_insert(pairs, g_strdup(name), g_array_new(FALSE, FALSE, sizeof(StsSite)));
  GArray *sites = g_hash_table_lookup(pairs, name);
  StsSite site = {sts_probed_binary_to_offset(binary, note.address), (guint32)semaphore, roles};
  /* They are placed in this order, so no span begins before its end can be seen. */
  if (sites->len <= STS_MAX_SITES)
    g_array_insert_val(sites, roles == STS_SITE_RETURNS ? 0 : sites->len, site);
}

static gboolean is_no_pair(gpointer name, gpointer data, gpointer unused) {
  const GArray *sites = data;
  guint32 roles = 0;

  for (guint i = 0; i < sites->len; i++)
    roles |= g_array_index(sites, StsSite, i).roles;
  return roles != BOTH_ENDS || sites->len > STS_MAX_SITES;
}

GHashTable *sts_usdt_find_pairs(const StsProbedBinary *binary) {
  GHashTable *pairs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
  Elf_Data *notes = elf_getdata(sts_elf_file_find_section(binary->file, ".note.stapsdt"), NULL);
  size_t owner, content;
  GElf_Nhdr header;

  for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &header, &owner, &content)) != 0;)
    if (header.n_type == NOTE_TYPE && header.n_descsz > sizeof(Note))
      add_probe(pairs, binary, (const char *)notes->d_buf + content, header.n_descsz);
  g_hash_table_foreach_remove(pairs, is_no_pair, NULL);
  return pairs;
}
