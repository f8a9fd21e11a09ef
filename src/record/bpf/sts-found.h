/* What the task iterator writes for each thread of the target: a record, and after one that has a stack, its
 * lines' bare bytes. */
#pragma once

#include "sts-journal.h"

/* With the record, they must fit in the kernel's buffer of 32 KiB. */
enum { STS_FOUND_MAX_LINES = 250 };
