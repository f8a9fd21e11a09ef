/* The parts of a wait-for graph in words. Each text is the caller's to free. */
#pragma once

#include "sts-wait-graph.h"

/* A node's first line, such as "4 × Worker #"; an edge's only one, its time. */
char *sts_wait_graph_title(const StsWaitGraph *graph, guint part);

/* A node's second line, such as "Lock · Σ 212 ms". */
char *sts_wait_graph_subtitle(const StsWaitGraph *graph, guint node);

/* All that is known of a part, in lines. */
char *sts_wait_graph_describe(const StsWaitGraph *graph, guint part);
