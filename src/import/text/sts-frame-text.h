/* Stack frames, as perf and ftrace print them. */
#pragma once

#include "sts-capture.h"
#include "sts-scan.h"

/* "address function+0x10 (module)". Appends its StsFrameId to @frames. */
gboolean sts_frame_text_add_perf(StsText text, StsCapture *capture, GArray *frames);

/* What follows "=>": "function+0x10/0x20 [module]", "function (address)", "/path[+0x10]" or "<address>". */
void sts_frame_text_add_ftrace(StsText text, gboolean in_kernel, StsCapture *capture, GArray *frames);
