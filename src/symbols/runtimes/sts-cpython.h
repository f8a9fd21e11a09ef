/* CPython. sts-cpython-frames.bpf.h reads its frames, and sts-cpython-locks.bpf.h its locks. */
#pragma once

#include "sts-runtime.h"

extern const StsRuntime sts_cpython_runtime;
