#include "sts-native-bookmarks.h"

#include <errno.h>
#include <zlib.h>

#include "sts-mapping.h"

enum { PIECE_SIZE = 1 << 22 };

static StsSection get_section(const StsNativeParts *self, guint64 index) {
  const guint8 *bytes = g_bytes_get_data(self->file, NULL);
  StsSection section;

  memcpy(&section, bytes + self->header.directory + index * sizeof section, sizeof section);
  return section;
}

static gboolean holds_bookmarks(const StsSection *section) {
  return strncmp(section->name, STS_BOOKMARKS_SECTION, sizeof section->name) == 0;
}

gboolean sts_native_parts_init(StsNativeParts *self, GBytes *file) {
  const StsNativeHeader *header = &self->header;
  gsize size = file ? g_bytes_get_size(file) : 0;
  guint64 others_end = sizeof *header;

  *self = (StsNativeParts){file};
  if (size < sizeof *header)
    return FALSE;
  memcpy(&self->header, g_bytes_get_data(file, NULL), sizeof *header);
  if (memcmp(header->magic, STS_NATIVE_MAGIC, sizeof header->magic) != 0 || header->version == 0 ||
      header->version > STS_NATIVE_VERSION || header->directory < sizeof *header ||
      header->directory > size || header->n_sections != (size - header->directory) / sizeof(StsSection))
    return FALSE;
  for (guint64 i = 0; i < header->n_sections; i++) {
    StsSection section = get_section(self, i);
    if (section.offset > header->directory || section.size > header->directory - section.offset ||
        section.offset % STS_NATIVE_ALIGNMENT != 0)
      return FALSE;
    if (holds_bookmarks(&section))
      self->bookmarks = (StsRange){(gint64)section.offset, (gint64)(section.offset + section.size)};
    else
      others_end = MAX(others_end, section.offset + section.size);
  }
  self->content =
      (StsRange){sizeof *header, (guint64)self->bookmarks.start >= others_end ? self->bookmarks.start
                                                                              : (gint64)header->directory};
  return TRUE;
}

GBytes *sts_native_parts_get_bookmarks(const StsNativeParts *self) {
  gsize size = sts_range_length(self->bookmarks);

  return size > 0 ? g_bytes_new_from_bytes(self->file, self->bookmarks.start, size) : NULL;
}

/* The bookmarks, and the directory after them. */
static GByteArray *make_tail(const StsNativeParts *self, GBytes *bookmarks, StsNativeHeader *header) {
  StsSection added = {STS_BOOKMARKS_SECTION, self->content.end, g_bytes_get_size(bookmarks)};
  GByteArray *tail = g_bytes_unref_to_array(g_bytes_ref(bookmarks));

  g_byte_array_append(tail, (guint8[STS_NATIVE_ALIGNMENT]){0}, -added.size % STS_NATIVE_ALIGNMENT);
  header->directory = added.offset + tail->len;
  header->n_sections = 1;
  for (guint64 i = 0; i < self->header.n_sections; i++) {
    StsSection section = get_section(self, i);
    if (holds_bookmarks(&section))
      continue;
    g_byte_array_append(tail, (const guint8 *)&section, sizeof section);
    header->n_sections++;
  }
  return g_byte_array_append(tail, (const guint8 *)&added, sizeof added);
}

int sts_native_parts_write(const StsNativeParts *self, GBytes *bookmarks, FILE *output, guint32 *checksum) {
  StsNativeHeader header = self->header;
  g_autoptr(GByteArray) tail = make_tail(self, bookmarks, &header);
  gsize size, end = self->content.end;
  const guint8 *bytes = g_bytes_get_data(self->file, &size);
  uLong shared = 0;

  if (fseek(output, sizeof header, SEEK_SET) != 0)
    return errno;
  for (gsize at = sizeof header; at < end; at += PIECE_SIZE) {
    gsize piece = MIN(end - at, PIECE_SIZE);
    shared = crc32_z(shared, bytes + at, piece);
    if (fwrite(bytes + at, 1, piece, output) != piece)
      return errno;
    sts_mapping_release(self->file, bytes + at, piece);
  }
  if (crc32_z(shared, bytes + end, size - end) != self->header.checksum)
    return EBADMSG;
  if (sts_mapping_has_changed(self->file))
    return ESTALE;
  *checksum = header.checksum = crc32_z(shared, tail->data, tail->len);
  gboolean is_stored = fwrite(tail->data, 1, tail->len, output) == tail->len &&
                       fseek(output, 0, SEEK_SET) == 0 && fwrite(&header, sizeof header, 1, output) == 1;
  return is_stored ? 0 : errno;
}
