/* Go. Its binaries list their own functions, so all that is read as it runs is the goroutine that a thread
 * has left for another stack; sts-go.bpf.h does that. */
#pragma once

#include "sts-runtime.h"

extern const StsRuntime sts_go_runtime;

/* Whether @function, as a Go binary names it, is of the standard library. */
gboolean sts_go_is_standard(const char *function);
