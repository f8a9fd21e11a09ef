/* Downloads by build id, from the servers that the user named in DEBUGINFOD_URLS and from no others. */
#pragma once

#include <gio/gio.h>

typedef enum { STS_DEBUGINFOD_EXECUTABLE, STS_DEBUGINFOD_DEBUG_INFO } StsDebuginfodKind;

typedef struct _StsDebuginfod StsDebuginfod;

/* NULL unless the variable is set and libdebuginfod is installed. */
StsDebuginfod *sts_debuginfod_new(GCancellable *cancellable);
void sts_debuginfod_free(StsDebuginfod *self);

/* The file's path in debuginfod's cache, or NULL. */
char *sts_debuginfod_fetch(StsDebuginfod *self, StsDebuginfodKind kind, const char *build_id);
