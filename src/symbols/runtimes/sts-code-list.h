/* The lists that JIT compilers write for perf: a perf map, which is lines of text, or a jitdump, which also
 * has times and lines. They are read as they grow. */
#pragma once

#include "sts-code-fact.h"

typedef enum { STS_PERF_MAP, STS_JITDUMP } StsCodeListFormat;

typedef struct _StsCodeList StsCodeList;

/* A fact's since is the jitdump's time, on CLOCK_MONOTONIC; or 0. */
StsCodeList *sts_code_list_new(StsCodeListFormat format, StsCodeSink sink);
void sts_code_list_free(StsCodeList *self);

/* Takes the file's next bytes. Nothing is read past a record that makes no sense. */
void sts_code_list_feed(StsCodeList *self, const guint8 *bytes, gsize length);

/* The same, with all that @fd has now, up to a limit for each file. */
void sts_code_list_read(StsCodeList *self, int fd);

/* Whether @path is named as a jitdump is. Its writer maps it, to make it known. */
gboolean sts_is_jitdump_path(const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsCodeList, sts_code_list_free)
