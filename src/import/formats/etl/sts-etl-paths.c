#include "sts-etl-paths.h"

enum { MAX_PREFIXES = 256 };

struct _StsEtlPaths {
  GPtrArray *kernel_prefixes, *drive_prefixes;
};

StsEtlPaths *sts_etl_paths_new(void) {
  StsEtlPaths *self = g_new(StsEtlPaths, 1);

  *self = (StsEtlPaths){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
  return self;
}

void sts_etl_paths_free(StsEtlPaths *self) {
  g_ptr_array_unref(self->kernel_prefixes);
  g_ptr_array_unref(self->drive_prefixes);
  g_free(self);
}

void sts_etl_paths_add(StsEtlPaths *self, const char *kernel_prefix, const char *drive_prefix) {
  if (!*kernel_prefix || self->kernel_prefixes->len == MAX_PREFIXES)
    return;
  g_ptr_array_add(self->kernel_prefixes, g_strdup(kernel_prefix));
  g_ptr_array_add(self->drive_prefixes, g_strdup(drive_prefix));
}

void sts_etl_paths_add_note(StsEtlPaths *self, const StsEtlRecord *note) {
  StsBinary payload = sts_etl_payload(note);
  g_autofree char *kernel_prefix = sts_etl_take_text(&payload);
  g_autofree char *drive_prefix = sts_etl_take_text(&payload);

  sts_etl_paths_add(self, kernel_prefix, drive_prefix);
}

StsStringId sts_etl_paths_read(const StsEtlPaths *self, StsBinary text, StsStrings *strings) {
  g_autofree char *path = sts_etl_take_text(&text);
  const char *drive = "";
  gsize longest = 0;

  for (guint i = 0; i < self->kernel_prefixes->len; i++) {
    const char *prefix = self->kernel_prefixes->pdata[i];
    gsize length = strlen(prefix);
    if (length > longest && g_ascii_strncasecmp(path, prefix, length) == 0) {
      longest = length;
      drive = self->drive_prefixes->pdata[i];
    }
  }
  g_autofree char *known = g_strconcat(drive, path + longest, NULL);
  return sts_strings_add(strings, known);
}
