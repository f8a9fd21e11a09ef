/* Puts text on the clipboard. */
#pragma once

#include "sts-pane.h"
#include "sts-table-view.h"

/* The selected row, or with @all the header and as many rows as a clipboard should hold, as tab-separated
 * text that is made off the UI thread. @slot is @pane's. */
void sts_copy_rows(StsQuery *slot, StsPane *pane, StsTableView *view, gboolean all);

/* @text under a line with the capture's name and the @range that it is about. */
void sts_copy_text(StsPane *pane, StsRange range, const char *text);
