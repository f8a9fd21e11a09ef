#include "sts-function-names.h"

#include <gio/gio.h>
#include <glib/gi18n.h>

enum { MAX_LISTED = 5, MAX_COMPARED = 128 };

/* What compilers add to the name of a whole copy of a function, and to that of a piece. */
static const char *const clone_marks[] = {".isra.", ".constprop.", ".lto_priv.", ".llvm.", ".__uniq."};
static const char *const piece_marks[] = {".cold", ".part.", ".localalias"};

static gboolean is_piece(const char *symbol) {
  for (gsize i = 0; i < G_N_ELEMENTS(piece_marks); i++) {
    const char *mark = strstr(symbol, piece_marks[i]);
    if (mark && !g_ascii_isalpha(mark[strlen(piece_marks[i])]))
      return TRUE;
  }
  return g_str_has_prefix(symbol, "_ZTh") || g_str_has_prefix(symbol, "_ZTv"); /* thunks */
}

/* After the bracket that closes the one at @at. */
static const char *skip_brackets(const char *at, char close) {
  char open = *at;

  for (guint depth = 0; *at; at++) {
    depth += *at == open;
    if (*at == close && at[-1] != '-' && --depth == 0)
      return at + 1;
  }
  return at;
}

/* Unlike g_str_has_suffix(), it does not measure the whole text. */
static gboolean ends_with(const GString *text, const char *end) {
  return text->len >= strlen(end) && g_str_equal(text->str + text->len - strlen(end), end);
}

/* Without template arguments, parameters, ABI tags and anonymous namespaces. Rust's "<T as Trait>::f" is
 * "T::f". */
static char *simplify(const char *name) {
  GString *simple = g_string_new(NULL);
  const char *at = name;

  if (*at == '<') {
    const char *end = skip_brackets(at, '>');
    g_string_append_len(simple, at + 1, (gssize)strcspn(at + 1, " <>"));
    at = end;
  }
  while (*at) {
    if (ends_with(simple, "operator") && !g_ascii_isalnum(*at) && *at != '_') {
      gsize length = g_str_has_prefix(at, "()") ? 2 : MAX(strcspn(at, " (:"), 1);
      g_string_append_len(simple, at, (gssize)length);
      at += length;
    } else if (*at == '<' || g_str_has_prefix(at, "[abi:")) {
      at = skip_brackets(at, *at == '<' ? '>' : ']');
    } else if (*at == '(' && at[1] != '*') {
      at = skip_brackets(at, ')');
      at += g_str_has_prefix(at, " const") ? strlen(" const") : 0;
    } else if (g_str_has_prefix(at, "::") && (simple->len == 0 || ends_with(simple, "::"))) {
      at += 2;
    } else {
      g_string_append_c(simple, *at++);
    }
  }
  if (ends_with(simple, "::"))
    g_string_truncate(simple, simple->len - 2);
  return g_string_free(simple, FALSE);
}

static char *spell(const char *symbol) {
  g_autofree char *bare = g_strdup(symbol);

  for (gsize i = 0; i < G_N_ELEMENTS(clone_marks); i++)
    if (strstr(bare, clone_marks[i]))
      *strstr(bare, clone_marks[i]) = '\0';
  return sts_demangle(bare);
}

static const char *find_last_scope(const char *name) {
  const char *colons = g_strrstr(name, "::"), *dot = strrchr(name, '.');

  return colons ? colons + 2 : dot ? dot + 1 : name;
}

static gboolean ends_with_scopes(const char *name, const char *wanted) {
  gsize extra = strlen(name) - strlen(wanted);

  return g_str_has_suffix(name, wanted) && extra > 0 && strchr(":./", name[extra - 1]);
}

typedef struct {
  const char *written;
  char *simple;
  const char *clue; /* what the symbol must hold, however it is mangled */
  StsProbedBinary *binary;
  GArray *as_written, *whole, *inner; /* StsFunction, by how well they fit */
  GHashTable *inner_names;
} Search;

static void add_function(GArray *functions, StsFunction function) {
  for (guint i = 0; i < functions->len; i++)
    if (g_array_index(functions, StsFunction, i).extent.start == function.extent.start)
      return;
  g_array_append_val(functions, function);
}

static void match(const char *symbol, guint64 start, guint64 size, gpointer data) {
  Search *self = data;
  StsFunction function = {self->binary, {start, size}};

  if (!strstr(symbol, self->clue) || is_piece(symbol))
    return;
  g_autofree char *spelled = spell(symbol), *simple = simplify(spelled);
  if (g_str_equal(symbol, self->written) || (strchr(spelled, '<') && g_str_equal(spelled, self->written)))
    add_function(self->as_written, function);
  if (g_str_equal(simple, self->simple)) {
    add_function(self->whole, function);
  } else if (ends_with_scopes(simple, self->simple)) {
    add_function(self->inner, function);
    g_hash_table_add(self->inner_names, g_steal_pointer(&simple));
  }
}

static char *join_few(const GList *names) {
  GString *text = g_string_new(NULL);

  for (guint i = 0; names && i < MAX_LISTED; names = names->next, i++)
    g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", (const char *)names->data);
  return g_string_free(text, FALSE);
}

static GArray *find_in(StsProbedBinary *binary, const char *name, GError **error) {
  g_autoptr(GArray) as_written = g_array_new(FALSE, FALSE, sizeof(StsFunction));
  g_autoptr(GArray) whole = g_array_copy(as_written);
  g_autoptr(GArray) inner = g_array_copy(as_written);
  g_autoptr(GHashTable) inner_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *simple = simplify(name);
  const char *last = find_last_scope(simple);
  g_autofree char *clue =
      g_str_has_prefix(last, "operator") || *last == '{' ? g_strdup("") : g_strdup(last + (*last == '~'));
  Search search = {name, simple, clue, binary, as_written, whole, inner, inner_names};

  sts_name_table_foreach(sts_probed_binary_get_names(binary), match, &search);
  if (whole->len > 0 && !(strchr(name, '<') && as_written->len > 0))
    return g_steal_pointer(&whole);
  if (as_written->len > 0)
    return g_steal_pointer(&as_written);
  if (g_hash_table_size(inner_names) <= 1)
    return g_steal_pointer(&inner);
  g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(inner_names), (GCompareFunc)strcmp);
  g_autofree char *list = join_few(names);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
              _("“%s” fits several functions; write it out, as in: %s"), name, list);
  return NULL;
}

GArray *sts_function_names_find(const GPtrArray *files, const char *name, GError **error) {
  for (guint i = 0; i < files->len; i++) {
    GArray *functions = find_in(g_ptr_array_index(files, i), name, error);
    if (!functions || functions->len > 0)
      return functions;
    g_array_unref(functions);
  }
  return g_array_new(FALSE, FALSE, sizeof(StsFunction));
}

static void add_name(const char *symbol, guint64 start, guint64 size, gpointer names) {
  g_autofree char *spelled = is_piece(symbol) ? NULL : spell(symbol);

  if (spelled)
    g_hash_table_add(names, simplify(spelled));
}

void sts_function_names_list(StsProbedBinary *binary, GHashTable *names) {
  sts_name_table_foreach(sts_probed_binary_get_names(binary), add_name, names);
}

/* Levenshtein's distance, without regard to case, or more than @limit. */
static guint count_edits(const char *left, const char *right, guint limit) {
  gsize n_left = strlen(left), n_right = strlen(right);
  guint row[MAX_COMPARED + 1];

  if (n_right > MAX_COMPARED || MAX(n_left, n_right) - MIN(n_left, n_right) > limit)
    return limit + 1;
  for (guint k = 0; k <= n_right; k++)
    row[k] = k;
  for (gsize i = 0; i < n_left; i++) {
    guint diagonal = row[0]++;
    for (gsize k = 0; k < n_right; k++) {
      guint replaced = diagonal + (g_ascii_tolower(left[i]) != g_ascii_tolower(right[k]));
      diagonal = row[k + 1];
      row[k + 1] = MIN(replaced, MIN(row[k], row[k + 1]) + 1);
    }
  }
  return row[n_right];
}

static int compare_distances(gconstpointer left, gconstpointer right, gpointer distances) {
  int difference = GPOINTER_TO_INT(g_hash_table_lookup(distances, left)) -
                   GPOINTER_TO_INT(g_hash_table_lookup(distances, right));

  return difference != 0 ? difference : strcmp(left, right);
}

char *sts_function_names_suggest(GHashTable *names, const char *name) {
  g_autoptr(GHashTable) distances = g_hash_table_new(NULL, NULL);
  g_autofree char *wanted = simplify(name);
  const char *last = find_last_scope(wanted);
  guint limit = 1 + strlen(last) / 4;
  GHashTableIter iterator;
  gpointer other;

  g_hash_table_iter_init(&iterator, names);
  while (g_hash_table_iter_next(&iterator, &other, NULL)) {
    guint whole = count_edits(wanted, other, limit), inner = count_edits(last, find_last_scope(other), limit);
    if (whole <= limit || inner <= limit)
      g_hash_table_insert(distances, other, GUINT_TO_POINTER(MIN(2 * whole, 2 * inner + 1)));
    else if (strstr(other, last))
      g_hash_table_insert(distances, other, GUINT_TO_POINTER(2 * limit + strlen(other)));
  }
  g_autoptr(GList) near =
      g_list_sort_with_data(g_hash_table_get_keys(distances), compare_distances, distances);
  return near ? join_few(near) : NULL;
}
