/* For a query that runs whole other queries, each of which would fill all that is left of its progress. */
#pragma once

typedef struct _StsQueryContext StsQueryContext;

/* Until the stage ends, all passes together get only @share of what is left. Returns what ending it needs. */
int sts_query_context_begin_stage(StsQueryContext *self, double share);
void sts_query_context_end_stage(StsQueryContext *self, int outer);
