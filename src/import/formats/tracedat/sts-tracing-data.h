/* What a file says about the kernel's binary trace records: their formats, the ring buffer's pages, and
 * the names of threads and functions. trace.dat begins with this, and perf.data carries a copy as its
 * "tracing data". Either byte order and word size is read. */
#pragma once

#include "sts-damage.h"
#include "sts-event-format.h"
#include "sts-symbols.h"

#define STS_TRACING_MAGIC "\027\010Dtracing"

typedef struct _StsTracingData StsTracingData;

/* Borrows the unfinished @capture, for its strings and stacks. */
StsTracingData *sts_tracing_data_new(StsCapture *capture);
void sts_tracing_data_free(StsTracingData *self);

/* Reads perf.data's tracing data, which begins with STS_TRACING_MAGIC. Nothing of @bytes is borrowed.
 * After a failure, the formats before the fault still decode. */
gboolean sts_tracing_data_parse(StsTracingData *self, const guint8 *bytes, gsize length, GError **error);

/* @machine is what "uname -m" prints. Without it, the numbering of raw system calls is guessed. */
void sts_tracing_data_set_machine(StsTracingData *self, const char *machine);

typedef enum {
  STS_RECORD_EVENT,
  STS_RECORD_STACK,   /* of the core's last event; only ftrace's own buffers have these */
  STS_RECORD_SKIPPED, /* damaged or of an unknown format, and counted as such */
} StsRecordKind;

/* Decodes a record, such as the PERF_SAMPLE_RAW of a sample without its length, on any thread. Sets @event's
 * tid and context, and unless it is a stack, its type and payload. */
StsRecordKind sts_tracing_data_decode(const StsTracingData *self, const guint8 *record, gsize length,
                                      StsStrings *strings, StsDamage *damage, StsEvent *event);

/* Gives a decoded event its thread's name, if it has none and one is known. */
void sts_tracing_data_name_thread(const StsTracingData *self, StsEvent *event);

/* Gives a decoded STS_EVENT_BLOCKED_REASON the name of its function, and leaves other events alone. */
void sts_tracing_data_name_caller(StsTracingData *self, StsSymbols *symbols, StsEvent *event);

/* The rest is for trace.dat, whose version 7 keeps the parts in sections of their own. */

/* Borrowed, to name the frames of stack records. Call it before reading. */
void sts_tracing_data_set_symbols(StsTracingData *self, StsSymbols *symbols);

/* For a record that was decoded as a stack. */
StsStackId sts_tracing_data_add_stack(StsTracingData *self, const guint8 *record, gsize length);

/* See sts_record_stacks_add_maps(). */
void sts_tracing_data_add_maps(StsTracingData *self, StsText text);

typedef struct {
  StsText version;
  guint32 page_size;
} StsTracingStart;

/* In the order in which they follow the start, where they do. */
typedef enum {
  STS_TRACING_HEADERS,
  STS_TRACING_FTRACE_FORMATS,
  STS_TRACING_EVENT_FORMATS,
  STS_TRACING_KALLSYMS,
  STS_TRACING_PRINTK_FORMATS,
  STS_TRACING_THREAD_NAMES,
  STS_N_TRACING_PARTS,
} StsTracingPart;

/* These move @bytes on, and the first sets its byte order. */
gboolean sts_tracing_data_read_start(StsTracingData *self, StsBinary *bytes, StsTracingStart *start,
                                     GError **error);
gboolean sts_tracing_data_read_part(StsTracingData *self, StsTracingPart part, StsBinary *bytes,
                                    GError **error);

/* Sets @error to say that @part of the file is cut off or damaged, and returns FALSE. */
gboolean sts_tracing_data_fail_in(const char *part, GError **error);

/* The kernel's, which need not be the recorder's. */
guint sts_tracing_data_get_word_size(const StsTracingData *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsTracingData, sts_tracing_data_free)
