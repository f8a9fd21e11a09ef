#include "sts-native-file.h"

#include <glib/gi18n.h>

#include "sts-load-error.h"

enum { MAX_SECTIONS = 1 << 12 };

static gboolean fail(GError **error, const char *message) {
  g_set_error_literal(error, STS_LOAD_ERROR, STS_LOAD_ERROR_DAMAGED, message);
  return FALSE;
}

gboolean sts_native_file_init(StsNativeFile *self, GBytes *whole, GError **error) {
  StsNativeHeader header = {0};

  self->whole = whole;
  self->bytes.at = g_bytes_get_data(whole, &self->bytes.size);
  memcpy(&header, self->bytes.at, MIN(self->bytes.size, sizeof header));
  if (header.version > STS_NATIVE_VERSION) {
    g_set_error(
        error, STS_LOAD_ERROR, STS_LOAD_ERROR_UNSUPPORTED,
        _("This is version %u of the Stallscope format, and Stallscope %s reads up to version %u; open "
          "it with a newer Stallscope"),
        header.version, STS_VERSION, STS_NATIVE_VERSION);
    return FALSE;
  }
  if (header.directory < sizeof header || header.directory > self->bytes.size ||
      header.n_sections > (self->bytes.size - header.directory) / sizeof(StsSection))
    return fail(error, _("The file is cut off: the list of its sections, at its end, is missing"));

  gboolean is_sound = header.version > 0 && header.directory % STS_NATIVE_ALIGNMENT == 0 &&
                      header.n_sections <= MAX_SECTIONS &&
                      header.directory + header.n_sections * sizeof(StsSection) == self->bytes.size;
  self->header = header;
  self->sections = (gconstpointer)(self->bytes.at + header.directory);
  for (gsize i = 0; is_sound && i < header.n_sections; i++)
    is_sound = self->sections[i].offset % STS_NATIVE_ALIGNMENT == 0 &&
               self->sections[i].offset <= header.directory &&
               self->sections[i].size <= header.directory - self->sections[i].offset;
  return is_sound || fail(error, _("The file is damaged: the list of its sections makes no sense"));
}

StsNativeBytes sts_native_file_find(const StsNativeFile *self, const char *name) {
  for (const StsSection *section = self->sections; section < self->sections + self->header.n_sections;
       section++)
    if (strncmp(section->name, name, sizeof section->name) == 0)
      return (StsNativeBytes){self->bytes.at + section->offset, section->size};
  return (StsNativeBytes){0};
}

StsNativeBytes sts_native_file_find_field(const StsNativeFile *self, const StsNativeGroup *group,
                                          const StsNativeField *field, const char *suffix) {
  g_autofree char *name = sts_native_name_section(group, field, suffix);

  return sts_native_file_find(self, name);
}

const char *sts_native_take_text(StsNativeBytes *texts) {
  const char *text = (const char *)texts->at, *end = texts->size > 0 ? memchr(text, '\0', texts->size) : NULL;

  if (!end || !g_utf8_validate_len(text, end - text, NULL))
    return NULL;
  *texts = (StsNativeBytes){(const guint8 *)end + 1, texts->size - (end + 1 - text)};
  return text;
}
