/* What a snapshot's lines leave of a stack: huge frames, and deep recursion. It is read by the page, within a
 * share of the thread's time, and only the pages that changed leave the kernel. */
#pragma once

#include "sts-areas.bpf.h"

enum {
  LINE_WORDS = STS_STACK_LINE_SIZE / 8,
  PAGE_LINES = STS_STACK_PAGE_SIZE / STS_STACK_LINE_SIZE,
  PAGES_TIME_SHARE = 50,    /* one part in so many */
  SENT_PAGE_PRICE = 200000, /* nanoseconds */
  PAGES_CREDIT = 1000000000,
};

/* A hash of the page that the journal holds, by thread and address. */
struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 65536);
  __type(key, __u64);
  __type(value, __u64);
} sent_pages SEC(".maps");

/* Is 0 for zeroes. */
static __always_inline __u64 hash_line(const __u64 *words) {
  __u64 hash = 0;

#pragma unroll
  for (int i = 0; i < LINE_WORDS; i++)
    hash += words[i] * multiplier(i);
  return hash;
}

/* Global, so that the verifier checks it once. */
__noinline int send_page_if_changed(Scratch *scratch, __u64 key) {
  if (!scratch)
    return false;
  StsPageRecord *page = (void *)scratch->page;
  __u64 hash = 0;
#pragma nounroll
  for (int line = 0; line < PAGE_LINES; line++)
    hash = hash * multiplier(LINE_WORDS) + hash_line(page->words + line * LINE_WORDS);
  const __u64 *sent = bpf_map_lookup_elem(&sent_pages, &key);
  if (sent ? *sent == hash : hash == 0)
    return false;
  page->head = scratch->head;
  page->head.type = STS_RECORD_PAGE;
  page->head.size = sizeof *page;
  if (output(page, sizeof *page))
    bpf_map_update_elem(&sent_pages, &key, &hash, BPF_ANY);
  return true;
}

typedef struct {
  Scratch *scratch;
  struct task_struct *task;
  StackState *state;
  __u64 first_page;
} PageWalk;

/* Pages must leave room for events. */
static __always_inline bool is_ring_half_full(void) {
  void *ring = get_ring();

  return !ring || bpf_ringbuf_query(ring, BPF_RB_AVAIL_DATA) > bpf_ringbuf_query(ring, BPF_RB_RING_SIZE) / 2;
}

/* A huge frame has pages that were never touched, and cannot be read. */
static __always_inline long take_page(__u32 index, PageWalk *walk, bool is_current) {
  StsPageRecord *page = (void *)walk->scratch->page;
  __u64 address = page->address = walk->first_page + (__u64)index * STS_STACK_PAGE_SIZE;
  __u64 key = (walk->task->start_time * multiplier(0) + walk->task->pid) * multiplier(1) + address;

  if (!read_user(page->words, sizeof page->words, address, walk->task, is_current) ||
      !send_page_if_changed(walk->scratch, key))
    return 0;
  walk->state->pages_paid_at += SENT_PAGE_PRICE;
  if (!is_ring_half_full())
    return 0;
  walk->scratch->sched.stack_flags |= STS_STACK_OLD_PAGES;
  return 1;
}

static long take_own_page(__u32 index, PageWalk *walk) {
  return take_page(index, walk, true);
}

static long take_other_page(__u32 index, PageWalk *walk) {
  return take_page(index, walk, false);
}

/* The stack of a coroutine can lie just below that of a thread. */
__noinline int is_in_one_area(__u64 task, __u64 start, __u64 end) {
  Area area = {0};

  return find_area_of(task, start, &area) && area.end >= end;
}

/* Takes what lies between the lines of the StsSchedRecord in @scratch and @top. */
static __always_inline void take_pages(Scratch *scratch, StackState *state, struct task_struct *task,
                                       __u64 top, bool is_current) {
  StsSchedRecord *record = &scratch->sched;
  __u64 reached = STS_STACK_LINE(record->sp) + (__u64)record->n_lines * STS_STACK_LINE_SIZE;

  if (reached >= top || !is_in_one_area(get_address_of(task), record->sp, top))
    return;
  __u64 start = bpf_ktime_get_ns();
  record->stack_flags |= STS_STACK_DEEP;
  /* Samples leave half of it to stalls. */
  if (state->pages_paid_at >
      start + (record->head.type == STS_RECORD_SAMPLE ? PAGES_CREDIT / 2 : PAGES_CREDIT)) {
    record->stack_flags |= STS_STACK_OLD_PAGES;
    return;
  }
  if (state->pages_paid_at < start)
    state->pages_paid_at = start;
  PageWalk walk = {scratch, task, state, reached & -(__u64)STS_STACK_PAGE_SIZE};
  bpf_loop((top - 1 - walk.first_page) / STS_STACK_PAGE_SIZE + 1,
           is_current ? take_own_page : take_other_page, &walk, 0);
  /* Reading another thread takes none of its time. */
  if (is_current)
    state->pages_paid_at += (bpf_ktime_get_ns() - start) * PAGES_TIME_SHARE;
}
