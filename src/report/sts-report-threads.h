/* A report's table of the threads that ran most. */
#pragma once

#include "sts-page.h"

/* A new array that is empty where the capture has no scheduling data. */
GArray *sts_page_list_threads(const StsPage *self);
void sts_page_add_threads(StsPage *self, const GArray *threads);
