/* What a capture says of where code lay. */
#pragma once

#include <glib.h>

/* The process id of the kernel's address space, and the path of the kernel itself. */
#define STS_KERNEL_PID (-1)
#define STS_KERNEL_PATH "[kernel.kallsyms]"

/* Executable memory. */
typedef struct {
  guint64 start, size, offset;
  const char *path;     /* as the kernel gives it: a file, "[vdso]", "//anon", a kernel module's "[name]" */
  const char *build_id; /* lower-case hex, or NULL */
  guint64 inode, inode_generation; /* 0 if unknown; they identify a file that has no build id here */
  guint64 file_size;               /* 0 unless the capture has the file's whole StsFileStamp */
  gint64 modified_at;
} StsMapping;

/* Lower-case hex. Free it with g_free(). */
char *sts_build_id_to_text(const guint8 *bytes, gsize length);

/* Whether the memory at a mapping's @path comes from no binary. */
gboolean sts_is_anonymous_path(const char *path);
