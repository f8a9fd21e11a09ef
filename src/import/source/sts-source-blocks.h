/* Reads a source in blocks, which are cut anywhere: all cores parse them, and the loading thread takes the
 * results in order. */
#pragma once

#include "sts-scan.h"
#include "sts-source.h"

/* A parser holds the results for one block, and is then used for a later one. */
typedef struct {
  gpointer (*new_parser)(gpointer data);
  GDestroyNotify free_parser;

  /* On any thread. STS_BLOCK_PADDING zeros follow @block. */
  void (*parse)(gpointer parser, StsText block);
  void (*take)(gpointer parser, StsText block, gpointer data);
} StsBlockReader;

/* Reads from the first byte to the last, or to the source's failure. */
void sts_blocks_read(StsSource *source, const StsBlockReader *reader, gpointer data);
