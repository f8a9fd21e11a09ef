/* Takes apart the names that runtimes give their code in a perf map or jitdump. */
#pragma once

#include "sts-code-fact.h"

typedef struct {
  StsCodeFrame frame;
  gboolean is_glue;
  guint line_shift; /* what the runtime adds to the addresses of its lines */
  char *storage;
} StsListedName;

/* A name of no known form is the function's as it is. */
StsListedName sts_listed_name_parse(const char *text);

static inline void sts_listed_name_clear(StsListedName *self) {
  g_free(self->storage);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StsListedName, sts_listed_name_clear)
