#include "sts-code-mapping.h"

char *sts_build_id_to_text(const guint8 *bytes, gsize length) {
  GString *text = g_string_sized_new(2 * length);

  for (gsize i = 0; i < length; i++)
    g_string_append_printf(text, "%02x", bytes[i]);
  return g_string_free(text, FALSE);
}

gboolean sts_is_anonymous_path(const char *path) {
  static const char *const prefixes[] = {
      "//anon", "/dev/zero", "/anon_hugepage", "/memfd:", "…/memfd:doublemapper",
      "/SYSV",  "[anon",     "[heap]",         "[stack"};

  for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(path, prefixes[i]))
      return TRUE;
  return !*path;
}
