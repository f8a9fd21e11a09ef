/* All the runtimes that are known. */
#pragma once

#include "sts-runtime.h"

/* NULL if @kind is none. */
const StsRuntime *sts_runtime_table_find(guint kind);

/* The runtime that @binary holds, or NULL. The caller frees the problem of @match. */
const StsRuntime *sts_runtime_table_recognise(const StsElfFile *binary, StsRuntimeMatch *match);
