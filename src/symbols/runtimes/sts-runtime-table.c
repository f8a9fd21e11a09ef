#include "sts-runtime-table.h"

static const StsRuntime *const runtimes[STS_N_RUNTIMES] = {
    [STS_RUNTIME_NONE] = NULL,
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
