/* Turns addresses into frames: the one entry point of the symbols layer. Tell it of mappings, forks and
 * execs in time order with the stacks. A binary is opened when a frame first lies in it, and each
 * address in it is looked up once. */
#pragma once

#include "sts-capture.h"
#include "sts-snapshot.h"

/* The process id of the kernel's address space, and the path of the kernel itself. */
#define STS_KERNEL_PID (-1)
#define STS_KERNEL_PATH "[kernel.kallsyms]"

typedef struct _StsSymbols StsSymbols;

typedef struct {
  const char *const *dirs; /* the user's folders, which are searched first; borrowed, and can be NULL */
  gint64 recorded_at;      /* Unix time at or after the recording's end; 0 if unknown */
  GCancellable *cancellable;
  gboolean is_own_recording; /* for which advice about perf does not fit */
} StsSymbolOptions;

/* Executable memory. */
typedef struct {
  guint64 start, size, offset;
  const char *path;     /* as the kernel gives it: a file, "[vdso]", "//anon", a kernel module's "[name]" */
  const char *build_id; /* lower-case hex, or NULL */
  guint64 inode, inode_generation; /* 0 if unknown; they identify a file that has no build id here */
  guint64 file_size;               /* 0 unless the capture has the file's whole StsFileStamp */
  gint64 modified_at;
} StsMapping;

/* Frames and their strings are added to @capture. */
StsSymbols *sts_symbols_new(StsCapture *capture, const StsSymbolOptions *options);
void sts_symbols_free(StsSymbols *self);

/* What the capture says of its binaries. It counts if it is given before their first frame. */
void sts_symbols_set_build_id(StsSymbols *self, const char *path, const char *build_id);
void sts_symbols_set_kernel_release(StsSymbols *self, const char *release);
void sts_symbols_set_kallsyms(StsSymbols *self, const char *text, gsize length);

/* Where the kernel's symbol @name, such as "_text", was in the recorded boot, and the distance from
 * there to the end of the kernel's mapping, or 0. It relocates the names of another boot. */
void sts_symbols_set_kernel_anchor(StsSymbols *self, const char *name, guint64 address, guint64 size);

/* A function that the capture names itself, used where the binary is not found. @start is an offset in
 * the file, or with @is_address an address. */
void sts_symbols_add_name(StsSymbols *self, const char *path, gboolean is_address, guint64 start,
                          guint64 size, const char *name);

/* Code that the kernel generated, such as a BPF program. */
void sts_symbols_add_kernel_function(StsSymbols *self, const char *module, guint64 start, guint64 size,
                                     const char *name);

/* Replaces whatever @mapping overlaps. With STS_KERNEL_PID it is a kernel module. */
void sts_symbols_map(StsSymbols *self, gint32 pid, const StsMapping *mapping);
void sts_symbols_fork(StsSymbols *self, gint32 parent_pid, gint32 child_pid);
void sts_symbols_exec(StsSymbols *self, gint32 pid);

/* Appends to @frames the StsFrameIds at @address, innermost first: several where calls were inlined.
 * In a call chain, all but the first address of the kernel and of the process are return addresses. */
void sts_symbols_name(StsSymbols *self, gint32 pid, guint64 address, gboolean is_return_address,
                      GArray *frames);

/* Appends the frames of a whole user stack. Returns FALSE if the stack goes on beyond the snapshot. */
gboolean sts_symbols_unwind(StsSymbols *self, gint32 pid, const StsSnapshot *snapshot, GArray *frames);

/* The number of binaries that frames lie in but that were not found. @first is then the path of one. */
guint sts_symbols_count_missing(const StsSymbols *self, const char **first);

/* Lists the modules that frames lie in, in the capture's stacks. */
void sts_symbols_finish(StsSymbols *self);

/* Lower-case hex. Free it with g_free(). */
char *sts_build_id_to_text(const guint8 *bytes, gsize length);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsSymbols, sts_symbols_free)
