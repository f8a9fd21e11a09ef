/* Chooses the process under study. */
#pragma once

#include "sts-capture.h"

/* The process with the most markers, else the busiest that is neither the kernel's nor a tracer;
 * STS_NO_PROCESS if there is none. The capture must be sealed. */
guint32 sts_processes_pick_target(const StsCapture *capture);

/* Once processes have their parents: the command that the tracer started, if the capture shows that @picked
 * descends from it and @picked has no markers; else @picked. */
guint32 sts_processes_find_command(const StsCapture *capture, guint32 picked);
