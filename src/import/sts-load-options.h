#pragma once

#include "sts-source.h"

typedef struct {
  const char *path;               /* "-" is standard input */
  const char *const *symbol_dirs; /* further places to look for binaries in; ends with NULL, or is NULL */
  StsProgressFunc progress;
  gpointer progress_data;
  StsPreviewer previewer;
} StsLoadOptions;
