/* Which time in interrupts is worth telling. The recorder's BPF program and the importer decide alike. */
#pragma once

#include <linux/types.h>

enum {
  STS_SOFTIRQ_NET_RX = 3,
  STS_BURST_MIN_NANOSECONDS = 50000,
  STS_BURST_MIN_SHARE = 10, /* one part in so many, which the timer's ticks stay well below */
};

/* Interrupts on one core that follow each other closely. Starts zeroed, and so again at each switch. */
typedef struct {
  __u64 start, length;
} StsBurst;

/* Adds an interrupt. Returns the time that the burst has taken once that is worth telling, and else 0. */
static inline __attribute__((always_inline)) __u64 sts_burst_add(StsBurst *self, __u64 start, __u64 end) {
  if (self->length == 0 || (end - self->start) / STS_BURST_MIN_SHARE > self->length + (end - start))
    *self = (StsBurst){start, 0};
  __u64 length = self->length + (end - start);
  self->length = length < STS_BURST_MIN_NANOSECONDS ? length : 0;
  return length - self->length;
}
