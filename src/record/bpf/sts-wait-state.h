/* What the BPF program keeps of each thread's waits. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

typedef enum {
  AWAITS_NOTHING,
  AWAITS_OBJECT,
  AWAITS_SIGNAL, /* or a poll's only descriptor */
  AWAITS_POLL,   /* one of several descriptors, in poll() or select() */
  AWAITS_EPOLL,
  AWAITS_RETURN, /* it was woken from AWAITS_POLL, and its call's result will tell by what */
} Awaiting;

typedef struct WaitState {
  __u64 file;      /* what it waits on; of several, the one with a request out */
  __u64 other_end; /* the key of that pipe's or socket's other end, or 0 */
  __u64 epoll;
  __u64 next_count; /* when all of that is next searched for requests; 0 until it has been */
  int waker;
  __u32 last_request_fd;
  __u32 n_requests; /* never less than those that it has out, once they have been counted */
  __u8 awaiting;
  bool asks;
} WaitState;
