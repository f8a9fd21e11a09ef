/* What the BPF program needs to know of Go's runtime, and what it tells of it. */
#pragma once

#include "sts-runtime-records.h"

/* The places in a plan's layout. */
enum {
  STS_GO_THREAD_ID,
  STS_GO_THREAD_GOROUTINE,
  STS_GO_SAVED_LINK,
  STS_GO_TLS, /* where the running goroutine stands, from the thread pointer; 0 if a register has it */
};

/* STS_TOPIC_FRAMES has this, and the stack from @sp upward, if the thread has left its goroutine's stack for
 * one of its own. */
typedef struct {
  __u64 pc, sp, link;
} StsGoroutine;
