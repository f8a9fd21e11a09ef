/* Turns addresses into frames: the one entry point of the symbols layer. Tell it of mappings, forks and
 * execs in time order with the stacks. A binary is opened when a frame first lies in it, and each
 * address in it is looked up once. */
#pragma once

#include "sts-capture.h"
#include "sts-code-fact.h"
#include "sts-code-mapping.h"
#include "sts-runtime-facts.h"
#include "sts-snapshot.h"

typedef struct _StsSymbols StsSymbols;

typedef struct {
  const char *const *dirs; /* the user's folders, which are searched first; borrowed, and can be NULL */
  gint64 recorded_at;      /* Unix time at or after the recording's end; 0 if unknown */
  GCancellable *cancellable;
  gboolean is_own_recording; /* for which advice about perf does not fit */
  gboolean is_offline;       /* no server is asked */
} StsSymbolOptions;

/* Frames and their strings are added to @capture. */
StsSymbols *sts_symbols_new(StsCapture *capture, const StsSymbolOptions *options);
void sts_symbols_free(StsSymbols *self);

/* What the capture says of its binaries. It counts if it is given before their first frame. */
void sts_symbols_set_build_id(StsSymbols *self, const char *path, const char *build_id);
void sts_symbols_set_kernel_release(StsSymbols *self, const char *release);
void sts_symbols_set_kallsyms(StsSymbols *self, const char *text, gsize length);
void sts_symbols_take_kallsyms(StsSymbols *self, char *text);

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

/* Code that a process generated. */
void sts_symbols_add_code(StsSymbols *self, gint32 pid, const StsCodeFact *fact);

/* Of the stacks that follow, on CLOCK_MONOTONIC. Without it, generated code is named as it was in the end. */
void sts_symbols_set_time(StsSymbols *self, guint64 time);

/* Replaces whatever @mapping overlaps. With STS_KERNEL_PID it is a kernel module. */
void sts_symbols_map(StsSymbols *self, gint32 pid, const StsMapping *mapping);
void sts_symbols_fork(StsSymbols *self, gint32 parent_pid, gint32 child_pid);
void sts_symbols_exec(StsSymbols *self, gint32 pid);

/* The process has a root of its own, so no perf map in this machine's /tmp is its. */
void sts_symbols_contain(StsSymbols *self, gint32 pid);

/* Appends to @frames the StsFrameIds at @address, innermost first: several where calls were inlined.
 * In a call chain, all but the first address of the kernel and of the process are return addresses. */
void sts_symbols_name(StsSymbols *self, gint32 pid, guint64 address, gboolean is_return_address,
                      GArray *frames);

/* Appends the frames of a whole user stack. Returns FALSE if the stack goes on beyond the snapshot. */
gboolean sts_symbols_unwind(StsSymbols *self, gint32 pid, const StsSnapshot *snapshot, GArray *frames);

/* Right after that, adds what a runtime has told of the same stack. Returns whether it @is_whole then. */
gboolean sts_symbols_weave(StsSymbols *self, const StsRuntimeFacts *facts, gint32 tid, gboolean is_whole,
                           GArray *frames);

/* The variable that @address lies in, demangled, or NULL. @offset is then that place in it. */
char *sts_symbols_name_variable(StsSymbols *self, gint32 pid, guint64 address, guint64 *offset,
                                guint64 *size);

/* The number of binaries that frames lie in but that were not found. @first is then the path of one. */
guint sts_symbols_count_missing(const StsSymbols *self, const char **first);

/* Lists the modules that frames lie in, in the capture's stacks. */
void sts_symbols_finish(StsSymbols *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsSymbols, sts_symbols_free)
