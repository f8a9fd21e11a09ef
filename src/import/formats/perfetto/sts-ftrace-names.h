/* Perfetto numbers the kernel's events: each is a field of its FtraceEvent. */
#pragma once

#include "sts-scan.h"

/* Empty if field @id is not known. */
StsText sts_ftrace_name_of_field(guint32 id);
