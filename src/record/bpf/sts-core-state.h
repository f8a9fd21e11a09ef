/* What the BPF program keeps for each core. The helper reads the last losses from it. */
#pragma once

#include "sts-interrupt-time.h"

/* The outermost interrupt that is not the running thread's own work. */
typedef struct {
  __u64 since;  /* 0 if it is not to be told */
  __u64 detail; /* its tracepoint's argument: a device's irqaction, or a software interrupt's vector */
  __u32 kind;   /* StsInterruptKind, plus one; 0 outside of any */
  __u32 raised_receiving;
  StsBurst burst;
} StsTimedInterrupt;

typedef struct {
  union {
    __u8 in_interrupt[8]; /* one for each kind; no kind nests in itself */
    __u64 in_any_interrupt;
  };
  StsTimedInterrupt timed;
  __u64 packet_sender; /* the process and thread ids for the packet that is being delivered, or 0 */
  __u64 n_uring_requests;
  __u64 owed_at; /* the last moment of the stall whose stack the next interrupt is to take; or 0 */
  __s32 owed_tid;
  __u8 owed_flags;
  char owed_state;
  __u64 vector;    /* of the last software interrupt */
  __u64 n_lost;    /* events that found no room, and that no record has told of yet */
  __u32 claimed;   /* a followed thread has run here */
  __u32 contended; /* a thread of the target was preempted here, and has not come back */
} StsCoreState;
