/* Turns ftrace's kernel_stack and user_stack records into stacks, with what trace.dat says of the code. */
#pragma once

#include "sts-event-format.h"
#include "sts-symbols.h"

/* Lines of "address type name [module]". */
void sts_record_stacks_set_kallsyms(StsSymbols *symbols, StsText text);

/* What "trace-cmd record --proc-map" saves: "pid count name", then lines of "start end path". */
void sts_record_stacks_add_maps(StsSymbols *symbols, StsText text);

/* Appends StsFrameIds, innermost first. @record is at least as long as @format requires. */
void sts_record_stacks_name(StsSymbols *symbols, const StsEventFormat *format, StsBinary record,
                            guint word_size, GArray *frames);
