/* A sampled thread's state, by which the reader tells a loop that spins from one that gets somewhere. */
#pragma once

#include "sts-machine.bpf.h"

enum { N_LOCAL_WORDS = 16, MAX_FRAME_SIZE = 1 << 16 };

static __always_inline __u64 mix_state(__u64 hash, __u64 word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

static __noinline __u64 mix_locals(__u64 hash, __u64 address) {
  __u64 words[N_LOCAL_WORDS];

  bpf_probe_read_user(words, sizeof words, (void *)address);
#pragma unroll
  for (int i = 0; i < N_LOCAL_WORDS; i++)
    hash = mix_state(hash, words[i]);
  return hash;
}

/* @context is a perf event's, which starts with the registers. Code that is not optimized counts in memory:
 * on either side of the stack pointer, or below the frame pointer. */
static __always_inline void take_state_hash(const __u64 *context, StsSchedRecord *sample) {
  const __u64 size = N_LOCAL_WORDS * sizeof(__u64);
  __u64 hash = 1;

  if (context[CONTEXT_IP] != sample->ip)
    return;
#pragma unroll
  for (int i = 0; i < CONTEXT_IP; i++)
    hash = mix_state(hash, context[i]);
  hash = mix_locals(mix_locals(hash, sample->sp - size), sample->sp);
  if (sample->bp - sample->sp < MAX_FRAME_SIZE)
    hash = mix_locals(hash, sample->bp - size);
  sample->state_hash = hash | 1;
}
