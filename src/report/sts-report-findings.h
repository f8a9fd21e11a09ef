/* The findings in a report. @findings is an array of StsFinding. */
#pragma once

#include "sts-page.h"

/* The first one's evidence, and a line for each. */
void sts_page_sum_up_findings(StsPage *self, const GArray *findings);

/* A card for each, with its chain, stacks and next step. */
void sts_page_add_findings(StsPage *self, const GArray *findings);
