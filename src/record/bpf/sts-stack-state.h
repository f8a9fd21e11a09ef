/* What the BPF program keeps of each thread's stacks, to hold down what they cost. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

enum { N_KNOWN_PLACES = 32 };

typedef struct {
  __u64 left_at; /* its core; 0 if that was before it was followed */

  /* Each cost puts one of these off by the time that it takes to earn it back. */
  __u64 stacks_paid_at, places_paid_at, pages_paid_at;

  /* The stall whose stack has not been taken. */
  __u64 owed_ip, owed_sp;
  __u16 owed_variant;
  char owed_state; /* 0 if there is none */

  __u32 known_places[N_KNOWN_PLACES]; /* that the journal has a stack to lend for */
} StackState;
