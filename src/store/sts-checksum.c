#include "sts-checksum.h"

#include <libdeflate.h>
#include <zlib.h>

enum { STEP_SIZE = 1 << 16, BYTES_PER_EVENT = 32 };

typedef struct {
  guint32 checksum;
  gsize size;
} Part;

typedef struct {
  const guint8 *bytes;
  gsize size;
  void (*report)(gpointer data);
  gpointer data;
  guint32 checksum; /* of the parts so far */
} Summer;

/* libdeflate uses the processor's instructions for it, which zlib does not. */
static void sum_part(gpointer part, guint32 first, guint32 end, gconstpointer data) {
  const Summer *self = data;
  gsize start = (gsize)first * STEP_SIZE, size = MIN((gsize)end * STEP_SIZE, self->size) - start;

  *(Part *)part = (Part){libdeflate_crc32(0, self->bytes + start, size), size};
}

static void append_part(gpointer data, gpointer summer) {
  const Part *part = data;
  Summer *self = summer;

  self->checksum = crc32_combine(self->checksum, part->checksum, (z_off_t)part->size);
  self->report(self->data);
}

guint32 sts_checksum_compute(const guint8 *bytes, gsize size, StsQueryContext *context,
                             void (*report)(gpointer data), gpointer data) {
  static const StsMapMerge how = {sizeof(Part), sum_part, append_part};
  Summer self = {bytes, size, report, data};

  sts_query_context_map(context, (size + STEP_SIZE - 1) / STEP_SIZE, size / BYTES_PER_EVENT, 0.5, &how,
                        &self);
  return self.checksum;
}
