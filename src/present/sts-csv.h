/* Result tables as CSV (RFC 4180), for spreadsheets and databases. */
#pragma once

#include "sts-result-table.h"

/* Streams the data columns, with their names as the header. Text that a spreadsheet would run as a
 * formula gets an apostrophe in front. For a terminal, and only then, control characters are spelled out. */
gboolean sts_csv_write(const StsResultTable *table, GOutputStream *stream, StsQueryContext *context,
                       GError **error);
