/* The compressed blocks of a version 7 trace.dat. */
#pragma once

#include "sts-binary.h"

typedef struct _StsUnpacker StsUnpacker;

/* NULL unless @algorithm is "zstd" or "zlib". */
StsUnpacker *sts_unpacker_new(StsText algorithm);
void sts_unpacker_free(StsUnpacker *self);

/* Moves @bytes past a block and its two sizes, and puts its contents into @buffer, which grows beyond a
 * multiple of the block only as they appear. FALSE if the block is damaged or holds more than @limit. */
gboolean sts_unpacker_read(StsUnpacker *self, StsBinary *bytes, guint limit, GByteArray *buffer);
