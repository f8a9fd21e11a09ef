/* What the BPF program keeps for each core. The helper reads the last losses from it. */
#pragma once

#include <linux/types.h>

typedef struct {
  union {
    __u8 in_interrupt[8]; /* one for each kind; no kind nests in itself */
    __u64 in_any_interrupt;
  };
  __u64 n_lost;    /* events that found no room, and that no record has told of yet */
  __u32 claimed;   /* a followed thread has run here */
  __u32 contended; /* a thread of the target was preempted here, and has not come back */
} StsCoreState;
