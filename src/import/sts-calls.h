/* The system calls that read or write files, or change what a descriptor means. */
#pragma once

#include <glib.h>

typedef enum {
  STS_CALL_READ,
  STS_CALL_WRITE,
  STS_CALL_SYNC,
  STS_CALL_OPEN,
  STS_CALL_OPEN_AT,
  STS_CALL_CLOSE,
  STS_CALL_CLOSE_RANGE,
  STS_CALL_DUP,
  STS_CALL_FCNTL,
  STS_CALL_MAKE_SPECIAL, /* returns a descriptor that is no file */
  STS_CALL_USE_SPECIAL,  /* takes one */
} StsCallAction;

typedef struct {
  const char *name;
  StsCallAction action;
  int flags_argument; /* the argument that can hold O_CLOEXEC, or -1 */
} StsCall;

/* NULL for any other call. */
const StsCall *sts_call_find(const char *name, gsize length);
