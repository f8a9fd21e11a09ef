/* A wait-for graph, which scrolls where it does not fit.
 *
 * Signals: "part-selected", by the pointer or the keys, and "part-activated", by a double click or Enter. */
#pragma once

#include <adwaita.h>

#include "sts-wait-picture.h"

#define STS_TYPE_WAIT_GRAPH_VIEW (sts_wait_graph_view_get_type())
G_DECLARE_FINAL_TYPE(StsWaitGraphView, sts_wait_graph_view, STS, WAIT_GRAPH_VIEW, AdwBin)

/* Takes @picture, which can be NULL. */
void sts_wait_graph_view_show(StsWaitGraphView *self, StsWaitPicture *picture);

const StsWaitPicture *sts_wait_graph_view_get_picture(StsWaitGraphView *self);

/* STS_NO_PART if none is. */
guint sts_wait_graph_view_get_selected(StsWaitGraphView *self);
