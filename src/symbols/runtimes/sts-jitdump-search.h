/* Finds the jitdump that a capture shows a process to have mapped, and reads it. */
#pragma once

#include "sts-file-search.h"
#include "sts-generated-code.h"

/* @seen is a set of strings in which it notes the files, so that each is read once. */
void sts_jitdump_search(const StsFileSearch *search, gint32 pid, const StsMapping *mapping, GHashTable *seen,
                        StsGeneratedCode *code);
