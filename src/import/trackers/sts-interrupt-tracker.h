/* Pairs the entries and exits of interrupts into the time that they take from threads. */
#pragma once

#include "sts-wait-tracker.h"

typedef struct _StsInterruptTracker StsInterruptTracker;

StsInterruptTracker *sts_interrupt_tracker_new(StsWaitTracker *waits);
void sts_interrupt_tracker_free(StsInterruptTracker *self);

void sts_interrupt_tracker_add(StsInterruptTracker *self, const StsEvent *event, StsThreadId thread);

/* At a switch, and where events were lost. */
void sts_interrupt_tracker_reset(StsInterruptTracker *self, guint16 core);
