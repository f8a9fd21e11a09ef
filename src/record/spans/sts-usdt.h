/* The static probes that a binary declares, as far as they come in pairs such as query__start and
 * query__done. */
#pragma once

#include "sts-probed-binary.h"

/* From names such as "postgresql:lock-wait" to arrays of StsSite. */
GHashTable *sts_usdt_find_pairs(const StsProbedBinary *binary);

/* @name with one hyphen for each run of underscores after its provider. */
char *sts_usdt_spell(const char *name);
