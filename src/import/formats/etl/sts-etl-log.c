#include "sts-etl-log.h"

#include <sys/mman.h>

enum { BLOCK_SIZE = 2 << 20, YEAR_IN_SECONDS = 366 * 24 * 3600 };

StsEtlLog *sts_etl_log_new(StsImporter *importer) {
  StsEtlLog *self = g_new0(StsEtlLog, 1);

  self->importer = importer;
  self->capture = sts_importer_get_capture(importer);
  self->damage = sts_importer_get_damage(importer);
  self->files = g_array_new(FALSE, FALSE, sizeof(StsEtlFile));
  self->notes = g_ptr_array_new();
  self->records = g_ptr_array_new();
  self->blocks = g_ptr_array_new_with_free_func(g_aligned_free);
  return self;
}

void sts_etl_log_free(StsEtlLog *self) {
  g_array_unref(self->files);
  g_ptr_array_unref(self->notes);
  g_ptr_array_unref(self->records);
  g_ptr_array_unref(self->blocks);
  g_free(self);
}

/* A block is one huge page, which saves page faults. A short log needs only some of its first. */
static void add_block(StsEtlLog *self) {
  self->room = g_aligned_alloc(1, BLOCK_SIZE, BLOCK_SIZE);
  self->room_size = BLOCK_SIZE;
  if (self->blocks->len > 0)
    madvise(self->room, BLOCK_SIZE, MADV_HUGEPAGE);
  g_ptr_array_add(self->blocks, self->room);
}

StsEtlRecord *sts_etl_log_add(StsEtlLog *self, const StsEtlRecord *header, const void *data) {
  gsize size = (sizeof *header + header->size + sizeof(StsTime) - 1) / sizeof(StsTime) * sizeof(StsTime);

  if (G_UNLIKELY(size > self->room_size))
    add_block(self);
  StsEtlRecord *record = (StsEtlRecord *)self->room;
  self->room += size;
  self->room_size -= size;
  *record = *header;
  memcpy(record->data, data, header->size);
  g_ptr_array_add(header->kind < STS_ETL_FIRST_TIMED ? self->notes : self->records, record);
  return record;
}

void sts_etl_log_sort(StsEtlLog *self) {
  guint n_records = self->records->len;
  g_autofree StsTime *times = g_new(StsTime, n_records);
  g_autofree guint32 *order = g_new(guint32, n_records);
  g_autofree gpointer *unsorted = g_memdup2(self->records->pdata, n_records * sizeof(gpointer));

  for (guint i = 0; i < n_records; i++) {
    times[i] = sts_etl_log_get(self, i)->time;
    order[i] = i;
    self->range = (StsRange){MIN(self->range.start, times[i]), MAX(self->range.end, times[i])};
  }
  sts_sort_rows(order, n_records, times, NULL);
  for (guint i = 0; i < n_records; i++)
    self->records->pdata[i] = unsorted[order[i]];

  StsTime shift = -self->range.start;
  for (guint i = 0; shift > 0 && i < n_records; i++)
    ((StsEtlRecord *)unsorted[i])->time += shift;
  for (guint i = 0; i < self->files->len; i++)
    sts_etl_log_file(self, i)->origin_time += shift;
  self->range = (StsRange){0, self->range.end + shift};
}

StsTime sts_etl_file_duration(const StsEtlFile *self, guint64 ticks) {
  if (G_LIKELY(ticks <= G_MAXUINT32))
    return (StsTime)(ticks * STS_SECOND / self->frequency);
  guint64 seconds = ticks / self->frequency;
  if (seconds > YEAR_IN_SECONDS)
    return STS_NO_TIME;
  return (StsTime)(seconds * STS_SECOND + ticks % self->frequency * STS_SECOND / self->frequency);
}

StsTime sts_etl_file_time(const StsEtlFile *self, guint64 ticks) {
  gboolean is_later = ticks >= self->origin;
  StsTime distance = sts_etl_file_duration(self, is_later ? ticks - self->origin : self->origin - ticks);

  if (distance == STS_NO_TIME)
    return STS_NO_TIME;
  return is_later ? self->origin_time + distance : self->origin_time - distance;
}
