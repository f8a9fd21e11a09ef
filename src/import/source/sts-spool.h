/* Gathers bytes that come in pieces into one run. Many go into a nameless temporary file, which is mapped. */
#pragma once

#include <glib.h>

/* The next piece, or NULL at the end. */
typedef const char *(*StsPieceFunc)(gpointer data, gsize *length);

/* At most @max_in_memory bytes are kept in memory. If @error is set, the result is what came before it. */
GBytes *sts_spool(StsPieceFunc next, gpointer data, gsize max_in_memory, GError **error);
