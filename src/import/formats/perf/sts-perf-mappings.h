/* The records that tell where code lies. Each function returns FALSE if its record is too short. */
#pragma once

#include "sts-perf-record.h"
#include "sts-symbols.h"

/* PERF_RECORD_MMAP and PERF_RECORD_MMAP2. */
gboolean sts_perf_read_mapping(StsSymbols *symbols, const StsPerfRecord *record);

/* PERF_RECORD_KSYMBOL: a BPF program or a trampoline. */
gboolean sts_perf_read_kernel_symbol(StsSymbols *symbols, const StsPerfRecord *record);
