#include "sts-runtime-table.h"

#include "sts-cpython.h"
#include "sts-go.h"
#include "sts-jit-runtimes.h"

static const StsRuntime *const runtimes[STS_N_RUNTIMES] = {
    [STS_RUNTIME_CPYTHON] = &sts_cpython_runtime, [STS_RUNTIME_GO] = &sts_go_runtime,
    [STS_RUNTIME_HOTSPOT] = &sts_hotspot_runtime, [STS_RUNTIME_V8] = &sts_v8_runtime,
    [STS_RUNTIME_DOTNET] = &sts_dotnet_runtime,
};

const StsRuntime *sts_runtime_table_find(guint kind) {
  return kind < STS_N_RUNTIMES ? runtimes[kind] : NULL;
}

const StsRuntime *sts_runtime_table_recognise(const StsElfFile *binary, StsRuntimeMatch *match) {
  for (guint kind = 0; kind < STS_N_RUNTIMES; kind++) {
    *match = (StsRuntimeMatch){0};
    if (runtimes[kind] && runtimes[kind]->recognise(binary, match))
      return runtimes[kind];
  }
  return NULL;
}
