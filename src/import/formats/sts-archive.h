/* Finds the capture among an archive's files. Perfetto traces are merged and come before any other; of other
 * captures, the first that has events is read. Those that remain are left out by name. */
#pragma once

#include "sts-importer.h"
#include "sts-source.h"

/* Reads to the archive's end. @window is the importer's. */
StsImporter *sts_archive_read(StsSource *source, gsize window, GError **error);

/* For a reader that goes through the files itself: this one is of no use to it. */
void sts_archive_pass_member(StsSource *source);
