/* The bounds of a native file's single values. */
#pragma once

#include "sts-native-layout.h"

/* Whether each of @cells, which can be NULL, is a value that @field can have in @capture. */
gboolean sts_native_check_cells(const StsCapture *capture, const StsNativeField *field, gconstpointer cells,
                                guint32 n_cells);
