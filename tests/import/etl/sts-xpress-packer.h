#pragma once

#include <glib.h>

/* Plain LZ77 Xpress, with the longest match at each place. */
GByteArray *sts_xpress_pack(const guint8 *bytes, guint size);
