/* How much memory this process has, and how much more it can get. In bytes. */
#pragma once

#include <glib.h>

/* The least that the machine, the process's control groups and its resource limits leave. */
guint64 sts_memory_get_available(void);

/* What is resident and backed by no file, so that the kernel cannot take it back. */
guint64 sts_memory_get_used(void);

/* What is resident of mapped files. */
guint64 sts_memory_get_mapped(void);
