/* 32-bit Arm describes its frames in .ARM.exidx, by the Exception Handling ABI, and not in .eh_frame. */
#pragma once

#include <gelf.h>

#include "sts-unwind.h"

/* NULL if @elf has no such table, or it does not cover @address. */
StsUnwindRule *sts_arm_tables_read_rule(Elf *elf, guint64 address);
