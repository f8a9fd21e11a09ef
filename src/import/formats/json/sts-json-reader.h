/* Chrome's trace-event JSON. */
#pragma once

#include "sts-importer.h"
#include "sts-scan.h"

/* For JSON inside another format, whose reader sets the capture's format. Text that is no trace adds
 * nothing, and what is broken becomes a warning. */
void sts_trace_json_read_text(StsText text, StsImporter *importer);
