/* Single instances in a report: the slowest frames or tasks, and what is bookmarked. */
#pragma once

#include "sts-page.h"

enum { STS_MAX_SLOWEST = 3 };

/* Of the instances of the page's series that have selected time. */
typedef struct {
  guint32 n_instances, n_slow;
  guint32 longest[STS_MAX_SLOWEST]; /* the slow ones among them, or else the longest one */
  guint n_longest;
} StsSlowest;

StsSlowest sts_page_find_slowest(const StsPage *self);
void sts_page_sum_up_slowest(StsPage *self, const StsSlowest *slowest);
void sts_page_add_slowest(StsPage *self, const StsSlowest *slowest);

/* A new array that borrows the StsBookmarks which meet the selected range. */
GPtrArray *sts_page_list_bookmarks(const StsPage *self);
void sts_page_add_bookmarks(StsPage *self, const GPtrArray *bookmarks);
