#include "sts-debug-link.h"

#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zlib.h>

#include "sts-code-mapping.h"
#include "sts-root.h"

static StsDebugLink *make_link(const char *build_id, const char *name, guint32 checksum) {
  StsDebugLink *self = g_new(StsDebugLink, 1);

  *self = (StsDebugLink){g_strdup(build_id), g_strdup(name), checksum};
  return self;
}

StsDebugLink *sts_debug_link_new(const StsElfFile *binary) {
  GElf_Word checksum = 0;
  const char *name = dwelf_elf_gnu_debuglink(binary->elf, &checksum);

  return name || binary->build_id ? make_link(binary->build_id, name, checksum) : NULL;
}

/* The section holds a path, a zero byte and the build id. */
StsDebugLink *sts_debug_link_new_shared(const StsElfFile *file) {
  const Elf_Data *data = elf_rawdata(sts_elf_file_find_section(file, ".gnu_debugaltlink"), NULL);
  gsize length = data && data->d_buf ? strnlen(data->d_buf, data->d_size) + 1 : 0;

  if (length == 0 || length >= data->d_size)
    return NULL;
  g_autofree char *build_id =
      sts_build_id_to_text((const guint8 *)data->d_buf + length, data->d_size - length);
  return make_link(build_id, data->d_buf, 0);
}

void sts_debug_link_free(StsDebugLink *self) {
  g_free(self->build_id);
  g_free(self->name);
  g_free(self);
}

gboolean sts_debug_link_matches(const StsDebugLink *self, const StsElfFile *file) {
  size_t size = 0;

  if (self->build_id)
    return g_strcmp0(self->build_id, file->build_id) == 0;
  const char *bytes = elf_rawfile(file->elf, &size);
  return bytes && crc32_z(0, (const Bytef *)bytes, size) == self->checksum;
}

char *sts_debug_link_to_held_name(const StsDebugLink *self) {
  return self->build_id ? g_strdup_printf("held-%s.debug", self->build_id)
                        : g_strdup_printf("held-crc-%08x.debug", self->checksum);
}

static GPtrArray *list_places(const StsDebugLink *self, const char *path) {
  GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *folder = g_path_get_dirname(path);

  if (self->build_id)
    g_ptr_array_add(places, g_strdup_printf(STS_SYSTEM_DEBUG_DIR "/.build-id/%.2s/%s.debug", self->build_id,
                                            self->build_id + 2));
  if (self->name && g_path_is_absolute(self->name)) {
    g_ptr_array_add(places, g_strdup(self->name));
  } else if (self->name) {
    g_ptr_array_add(places, g_build_filename(folder, self->name, NULL));
    g_ptr_array_add(places, g_build_filename(folder, ".debug", self->name, NULL));
    g_ptr_array_add(places, g_build_filename(STS_SYSTEM_DEBUG_DIR, folder, self->name, NULL));
  }
  return places;
}

int sts_debug_link_open(const StsDebugLink *self, int root, const char *path, char **found_at) {
  g_autoptr(GPtrArray) places = list_places(self, path);

  for (guint i = 0; i < places->len; i++) {
    int fd = sts_root_open(root, places->pdata[i]);
    if (fd < 0)
      continue;
    g_autofree char *name = sts_name_fd(fd);
    g_autoptr(StsElfFile) file = sts_elf_file_open(name);
    if (file && sts_debug_link_matches(self, file)) {
      *found_at = g_ptr_array_steal_index(places, i);
      return fd;
    }
    close(fd);
  }
  return -1;
}
