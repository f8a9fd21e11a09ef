/* The plain LZ77 variant of Xpress (MS-XCA), with which ETL buffers are compressed. */
#pragma once

#include "sts-binary.h"

/* Returns how many bytes it wrote: fewer than @size if @packed is cut off or damaged. */
gsize sts_xpress_unpack(StsBinary packed, guint8 *output, gsize size);
