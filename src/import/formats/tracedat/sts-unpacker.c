#include "sts-unpacker.h"

#include <gio/gio.h>
#include <zstd.h>

/* With room for all of a block, zstd needs no buffer of its own and copies nothing. */
enum { FIRST_SIZE = 1 << 16, USUAL_RATIO = 32 };

/* Has one or the other. */
struct _StsUnpacker {
  ZSTD_DCtx *zstd;
  GConverter *zlib;
};

typedef enum { STEP_MORE, STEP_DONE, STEP_FAILED } Step;

StsUnpacker *sts_unpacker_new(StsText algorithm) {
  StsUnpacker self = {0};

  if (sts_text_is(algorithm, "zstd"))
    self.zstd = ZSTD_createDCtx();
  else if (sts_text_is(algorithm, "zlib"))
    self.zlib = G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB));
  return self.zstd || self.zlib ? g_memdup2(&self, sizeof self) : NULL;
}

void sts_unpacker_free(StsUnpacker *self) {
  ZSTD_freeDCtx(self->zstd);
  g_clear_object(&self->zlib);
  g_free(self);
}

/* Fills more of @buffer, from *@filled on. */
static Step step(StsUnpacker *self, StsBinary *packed, GByteArray *buffer, gsize *filled) {
  ZSTD_inBuffer in = {packed->at, sts_binary_left(packed)};
  ZSTD_outBuffer out = {buffer->data + *filled, buffer->len - *filled};
  gboolean done, failed;

  if (self->zstd) {
    gsize status = ZSTD_decompressStream(self->zstd, &out, &in);
    done = status == 0;
    failed = ZSTD_isError(status);
  } else {
    GConverterResult status = g_converter_convert(self->zlib, in.src, in.size, out.dst, out.size,
                                                  G_CONVERTER_INPUT_AT_END, &in.pos, &out.pos, NULL);
    done = status == G_CONVERTER_FINISHED;
    failed = status == G_CONVERTER_ERROR;
  }
  packed->at += in.pos;
  *filled += out.pos;
  if (done)
    return STEP_DONE;
  return failed || in.pos + out.pos == 0 ? STEP_FAILED : STEP_MORE;
}

gboolean sts_unpacker_read(StsUnpacker *self, StsBinary *bytes, guint limit, GByteArray *buffer) {
  guint32 packed_size = sts_binary_number(bytes, 4), size = sts_binary_number(bytes, 4);
  StsBinary packed = sts_binary_take(bytes, packed_size);
  Step state = packed.failed || size > limit ? STEP_FAILED : STEP_MORE;
  gsize filled = 0, first_size = MAX(FIRST_SIZE, USUAL_RATIO * sts_binary_left(&packed));

  if (self->zstd)
    ZSTD_DCtx_reset(self->zstd, ZSTD_reset_session_only);
  else
    g_converter_reset(self->zlib);
  /* One byte to spare shows a block that holds more than it says. */
  while (state == STEP_MORE && filled <= size) {
    g_byte_array_set_size(buffer, MIN(size + 1, MAX(2 * filled, first_size)));
    state = step(self, &packed, buffer, &filled);
  }
  g_byte_array_set_size(buffer, filled);
  return state == STEP_DONE && filled == size;
}
