/* CRC-32, as in zlib. */
#pragma once

#include "sts-query-context.h"

/* On all cores. @report is called on the caller's thread whenever @context may have moved on. */
guint32 sts_checksum_compute(const guint8 *bytes, gsize size, StsQueryContext *context,
                             void (*report)(gpointer data), gpointer data);
