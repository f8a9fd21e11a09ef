/* What the target's threads are doing as the recording begins, from the task iterator. */
#pragma once

#include <glib.h>

/* Reads @iterator to its end, and adds its records to the stream. Their stack lines must come before any from
 * the ring, which the kernel relies on the journal to keep. Returns FALSE with errno set. */
gboolean sts_found_threads_add(int iterator);

/* FALSE unless it gets all of @size. errno is 0 at the end. */
gboolean sts_iterator_read(int iterator, void *bytes, gsize size);
