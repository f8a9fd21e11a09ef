/* Why a capture did not open. Each message is one sentence that follows the file's name. */
#pragma once

#include <glib.h>

#define STS_LOAD_ERROR (sts_load_error_quark())
GQuark sts_load_error_quark(void);

typedef enum {
  STS_LOAD_ERROR_EMPTY,
  STS_LOAD_ERROR_FOREIGN,     /* not a capture */
  STS_LOAD_ERROR_UNSUPPORTED, /* a capture, in a form that is not read */
  STS_LOAD_ERROR_DAMAGED,
  STS_LOAD_ERROR_TOO_LARGE,
} StsLoadError;
