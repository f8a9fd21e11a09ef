/* The runtimes that compile as they run. */
#pragma once

#include "sts-runtime.h"

extern const StsRuntime sts_hotspot_runtime, sts_v8_runtime, sts_dotnet_runtime;
