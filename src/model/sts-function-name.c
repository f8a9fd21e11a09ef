#include "sts-function-name.h"

/* GCC's, LLVM's and Go's. */
static const char *const clone_suffixes[] = {"isra",     "constprop",  "part", "cold",
                                             "lto_priv", "localalias", "llvm", "__uniq",
                                             "cfi",      "cfi_jt",     "abi0", "specialized"};

static gboolean is_clone_suffix(const char *word, gsize length) {
  for (gsize i = 0; i < G_N_ELEMENTS(clone_suffixes); i++)
    if (strlen(clone_suffixes[i]) == length && memcmp(word, clone_suffixes[i], length) == 0)
      return TRUE;
  return FALSE;
}

gsize sts_function_name_trim_clones(const char *name) {
  const char *clone = strstr(name, " [clone .");
  gsize length = clone ? (gsize)(clone - name) : strlen(name);

  /* A number counts as a suffix only after one of the words: "libc.so.6" is no copy. */
  for (gsize end = length; end > 0;) {
    const char *dot = memrchr(name, '.', end);
    if (!dot || dot == name)
      break;
    gsize word_length = end - (dot + 1 - name);
    if (is_clone_suffix(dot + 1, word_length))
      length = dot - name;
    else if (word_length == 0 || strspn(dot + 1, "0123456789") < word_length)
      break;
    end = dot - name;
  }
  return length;
}

gsize sts_function_name_trim_signature(const char *name) {
  gsize length = sts_function_name_trim_clones(name), end = length;
  guint depth = 0;

  if (end > strlen(" const") && memcmp(name + end - strlen(" const"), " const", strlen(" const")) == 0)
    end -= strlen(" const");
  if (end == 0 || name[end - 1] != ')')
    return length;
  while (end-- > 1) {
    depth += (name[end] == ')') - (name[end] == '(');
    if (depth == 0)
      return end;
  }
  return length;
}
