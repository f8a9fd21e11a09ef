#include "sts-huge-pages.h"

#include <malloc.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
  HUGE_PAGE = 2 << 20,
  AHEAD = 2 * HUGE_PAGE,
  GROWTH = 8 * HUGE_PAGE,
  LARGEST_ON_HEAP = 2 * HUGE_PAGE, /* a larger column grows without a copy, and leaves no hole */
  SLOW_US = 2000,                  /* twice what as many small pages take */
};

static char *_Atomic fetched_end; /* NULL unless they are in use */

static char *round_up(const char *address) {
  return (char *)address + -GPOINTER_TO_SIZE(address) % HUGE_PAGE;
}

static gboolean is_limited(int resource) {
  struct rlimit limit;

  return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

void sts_huge_pages_enable(void) {
  /* Each thread's room to grow would count against these. */
  if (is_limited(RLIMIT_DATA) || is_limited(RLIMIT_AS))
    return;
  mallopt(M_TOP_PAD, GROWTH);
  mallopt(M_MMAP_THRESHOLD, LARGEST_ON_HEAP);
  mallopt(M_TRIM_THRESHOLD, 4 * GROWTH);
  /* A small capture needs none. */
  fetched_end = round_up(sbrk(0)) + AHEAD + HUGE_PAGE;
}

/* One is slow to come if the kernel has to make room for it, or a virtual machine to get it back from its
 * host. */
static gboolean fetch_quickly(char *page) {
  gint64 began = g_get_monotonic_time();

  return madvise(page, HUGE_PAGE, MADV_HUGEPAGE) == 0 && madvise(page, HUGE_PAGE, MADV_POPULATE_WRITE) == 0 &&
         g_get_monotonic_time() - began < SLOW_US;
}

void sts_huge_pages_follow(gconstpointer allocation, gsize size) {
  char *page = fetched_end;

  if (!page || GPOINTER_TO_SIZE(allocation) + size + AHEAD <= GPOINTER_TO_SIZE(page))
    return;
  const char *end = (const char *)allocation + size;
  char *heap_end = round_up((char *)sbrk(0) + 1) - HUGE_PAGE, *goal = MIN(round_up(end) + AHEAD, heap_end);
  if (end > heap_end || goal <= page || !atomic_compare_exchange_strong(&fetched_end, &page, goal))
    return;
  for (page = MAX(page, round_up(end)); page < goal && fetched_end; page += HUGE_PAGE)
    if (!fetch_quickly(page))
      fetched_end = NULL;
}
