/* A facet's largest values, each with its time and percentage. A click chooses one alone; its check box
 * adds it to the others. */
#pragma once

#include "sts-pane.h"

#define STS_TYPE_FACET_LIST (sts_facet_list_get_type())
G_DECLARE_FINAL_TYPE(StsFacetList, sts_facet_list, STS, FACET_LIST, StsPane)

GtkWidget *sts_facet_list_new(StsFacet facet, guint n_rows);
