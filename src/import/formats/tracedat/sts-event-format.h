/* The layout of one kind of ftrace record, from the kernel's events/SYSTEM/EVENT/format file. */
#pragma once

#include "sts-binary.h"
#include "sts-tracepoint.h"

typedef enum {
  STS_LAYOUT_NONE,
  STS_LAYOUT_UNSIGNED,
  STS_LAYOUT_SIGNED,
  STS_LAYOUT_TEXT,
  STS_LAYOUT_LAST_TEXT,     /* runs to the record's end */
  STS_LAYOUT_LOCATED_TEXT,  /* __data_loc: a length and an offset in the record */
  STS_LAYOUT_RELATIVE_TEXT, /* __rel_loc: the offset counts from the field's end */
} StsFieldLayout;

typedef struct {
  guint16 offset, size;
  StsFieldLayout layout;
} StsRecordField;

typedef enum {
  STS_FORMAT_EVENT,
  STS_FORMAT_KERNEL_STACK,
  STS_FORMAT_USER_STACK,
} StsFormatRole;

typedef struct {
  guint16 id;
  StsFormatRole role;
  StsRecordField flags, tid;
  guint min_size; /* all fields lie within this */

  StsTracepoint tracepoint;
  StsRecordField fields[STS_N_SLOTS];
  guint n_fields;
  StsPlainLayout plain;
  gboolean is_plain; /* in a little-endian file, its class's read_plain() reads it */
  char name[];
} StsEventFormat;

/* The slots of a stack's format. */
enum { STS_STACK_CALLERS, STS_STACK_SIZE, STS_STACK_PID };

/* NULL if @text is no format. Free with g_free(). */
StsEventFormat *sts_event_format_parse(StsText text);

/* Finds a field in any description of this syntax, such as the page header's. */
gboolean sts_event_format_find_field(StsText text, const char *name, StsRecordField *field);

/* Sets @event's type, payload, thread and context. FALSE if the record is too short or makes no sense. */
gboolean sts_event_format_decode(const StsEventFormat *self, const guint8 *bytes, gsize length,
                                 gboolean big_endian, const StsTracedSystem *system, StsEvent *event);
