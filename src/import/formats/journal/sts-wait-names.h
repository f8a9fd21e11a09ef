/* The names of what a journal's threads wait on. Each replaces @name's text, which is empty if there is none.
 */
#pragma once

#include "sts-journal-records.h"
#include "sts-symbols.h"

/* The variable of process @pid in which a futex or lock lies. */
void sts_name_futex(GString *name, StsSymbols *symbols, gint32 pid, const StsWaitRecord *record);

/* What the record alone tells: a path, an address and port, or a kind of event. */
void sts_name_wait_object(GString *name, const StsAnyRecord *record);
