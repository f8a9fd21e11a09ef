/* Interrupts are named in the kernel's words, as in /proc/interrupts and /proc/softirqs. */
#pragma once

#include "sts-scan.h"

/* "NET_RX softirq" */
StsStringId sts_name_softirq(StsStrings *strings, guint64 vector);

/* "nvme0q1 irq" */
StsStringId sts_name_irq(StsStrings *strings, StsText handler);
