#include "sts-intake.h"

#include <errno.h>
#include <unistd.h>

#include "native/sts-journal-records.h"
#include "sts-elf-file.h"

enum { READ_SIZE = 1 << 20 };

void sts_intake_init(StsIntake *self) {
  *self = (StsIntake){.records = g_byte_array_new(), .unread = g_byte_array_new()};
}

void sts_intake_clear(StsIntake *self) {
  g_byte_array_unref(self->records);
  g_byte_array_unref(self->unread);
  g_free(self->failure);
}

/* This is done here and not in the helper, which opens none of the user's files. */
static void identify_file(StsAnyRecord *record) {
  StsMappingRecord *mapping = &record->mapping;
  g_autoptr(GString) text = g_string_new(NULL);
  const char *path = sts_record_get_path(record, text);
  gboolean is_our_vdso = g_str_equal(path, "[vdso]") && mapping->start > G_MAXUINT32;
  g_autoptr(StsElfFile) file = is_our_vdso    ? sts_elf_file_open_vdso()
                               : *path == '/' ? sts_elf_file_open(path)
                                              : NULL;

  /* A process in a container has its own files under the same paths. */
  if (!file || (mapping->file_size != 0 && mapping->file_size != (guint64)file->status.st_size))
    return;
  gsize id_size = file->build_id ? strlen(file->build_id) / 2 : 0;
  mapping->inode = file->status.st_ino;
  mapping->build_id_size = id_size <= sizeof mapping->build_id ? id_size : 0;
  for (gsize i = 0; i < mapping->build_id_size; i++)
    mapping->build_id[i] =
        g_ascii_xdigit_value(file->build_id[2 * i]) << 4 | g_ascii_xdigit_value(file->build_id[2 * i + 1]);
}

static void take_record(StsIntake *self, StsAnyRecord *record) {
  if (record->head.type == STS_RECORD_MAPPING)
    identify_file(record);
  else if (record->head.type == STS_RECORD_FAILURE && !self->failure)
    self->failure = g_utf8_make_valid(sts_record_get_rest(record, NULL), -1);
  self->is_ready |= record->head.type == STS_RECORD_READY;
  self->is_over |= record->head.type == STS_RECORD_END;
  self->time = MAX(self->time, (StsTime)record->head.time);
  g_byte_array_append(self->records, (const guint8 *)record, record->head.size);
}

void sts_intake_read(StsIntake *self, int fd) {
  gsize kept = self->unread->len, offset = 0;
  StsAnyRecord record;
  StsTaken taken;

  g_byte_array_set_size(self->unread, kept + READ_SIZE);
  gssize length = read(fd, self->unread->data + kept, READ_SIZE);
  self->is_over |= length == 0 || (length < 0 && errno != EINTR);
  g_byte_array_set_size(self->unread, kept + MAX(length, 0));
  while ((taken = sts_record_take(self->unread->data, self->unread->len, &offset, &record)) ==
         STS_TAKEN_WHOLE)
    take_record(self, &record);
  self->is_over |= taken == STS_TAKEN_NONSENSE;
  g_byte_array_remove_range(self->unread, 0, offset);
}
