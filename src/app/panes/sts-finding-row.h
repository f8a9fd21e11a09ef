/* One finding in the Overview: its cost, its chain, what to do, and what that would save. */
#pragma once

#include <gtk/gtk.h>

#include "sts-result-table.h"

/* A GtkListBoxRow. Its link to samples runs the action findings.show-samples with @row. */
GtkWidget *sts_finding_row_new(const StsResultTable *findings, guint32 row);
