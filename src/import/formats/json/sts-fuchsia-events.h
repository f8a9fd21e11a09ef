/* The kernel's events as Fuchsia writes them under "systemTraceEvents": switches, and names. */
#pragma once

#include "sts-importer.h"
#include "sts-json-arguments.h"

/* Returns FALSE if @record is none of these. @long_ids, zeroed at first, numbers the kernel's own threads. */
gboolean sts_fuchsia_add_event(const StsJsonArguments *record, StsIdMap *long_ids, StsImporter *importer);
