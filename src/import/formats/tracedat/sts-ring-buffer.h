/* Walks the records in the pages of one core's ftrace ring buffer. */
#pragma once

#include "sts-damage.h"
#include "sts-unpacker.h"

typedef struct {
  /* Set by the caller, with the rest zeroed. */
  StsBinary data;        /* pages, or compressed chunks of them; failed if the file ends before they do */
  StsUnpacker *unpacker; /* borrowed; NULL for plain pages */
  guint32 page_size;
  guint word_size;
  guint max_chunk_size;
  StsDamage *damage;

  /* The current record. */
  StsBinary record;
  guint64 timestamp;
  gboolean follows_loss; /* set where records are missing, and cleared by the caller */

  GByteArray *chunk;
  StsBinary pages, page; /* what is left of the chunk, and of its current page */
  gboolean past_first_page;
} StsRingBuffer;

/* FALSE at the end. Lost and damaged records are counted. */
gboolean sts_ring_buffer_next(StsRingBuffer *self);
void sts_ring_buffer_clear(StsRingBuffer *self);
