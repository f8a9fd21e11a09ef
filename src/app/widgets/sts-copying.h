/* Puts a table's rows on the clipboard, as tab-separated text that is made off the UI thread. */
#pragma once

#include "sts-pane.h"
#include "sts-table-view.h"

/* The selected row, or with @all the header and as many rows as a clipboard should hold. @slot is @pane's. */
void sts_copy_rows(StsQuery *slot, StsPane *pane, StsTableView *view, gboolean all);
