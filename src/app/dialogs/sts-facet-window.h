/* A facet's whole list, searchable and sortable, in a window of its own. For File Name, that is the File
 * I/O window. */
#pragma once

#include "sts-pane.h"

#define STS_TYPE_FACET_PANE (sts_facet_pane_get_type())
G_DECLARE_FINAL_TYPE(StsFacetPane, sts_facet_pane, STS, FACET_PANE, StsPane)

GtkWindow *sts_facet_window_new(GtkWindow *parent, StsSession *session, StsFacet facet);
