/* A row of the one table of kernel events: which fields of each tracepoint make which StsEvent.
 *
 * A reader only supplies fields. A binary one looks up each kind of event and the slot of each of its fields
 * once; for every record it then fills in those slots and has the event built. */
#pragma once

#include "sts-event.h"
#include "sts-scan.h"

#define STS_N_SLOTS 8
#define STS_NO_SLOT (-1)

#define STS_LINUX_MINOR_BITS 20

/* One record's fields. Only @has_number and @has_text need clearing between records. */
typedef struct {
  guint8 has_number, has_text; /* a bit for each slot */
  guint64 numbers[STS_N_SLOTS];
  StsText texts[STS_N_SLOTS];
} StsSlots;

/* A signed number must be sign-extended. Devices are the kernel's dev_t, major << 20 | minor. */
static inline void sts_slots_set_number(StsSlots *self, int slot, guint64 number) {
  self->has_number |= 1U << slot;
  self->numbers[slot] = number;
}

/* @text has no terminator, and is borrowed until the event is built. */
static inline void sts_slots_set_text(StsSlots *self, int slot, StsText text) {
  self->has_text |= 1U << slot;
  self->texts[slot] = text;
}

static inline gboolean sts_slots_has(const StsSlots *self, int slot) {
  return (self->has_number | self->has_text) >> slot & 1;
}

/* 0 if absent. */
static inline guint64 sts_slots_number(const StsSlots *self, int slot) {
  return self->has_number >> slot & 1 ? self->numbers[slot] : 0;
}

/* Empty if absent. */
static inline StsText sts_slots_text(const StsSlots *self, int slot) {
  static const char nothing[] = "";
  gboolean has_text = self->has_text >> slot & 1;

  /* Copied as a whole just after its halves were written, it would stall the processor. */
  return (StsText){has_text ? self->texts[slot].at : nothing, has_text ? self->texts[slot].end : nothing};
}

static inline StsStringId sts_slots_intern(const StsSlots *self, int slot, StsStrings *strings) {
  return sts_text_intern(sts_slots_text(self, slot), strings);
}

/* The machine that was traced. */
typedef struct {
  StsStrings *strings;
  StsAbi abi;
} StsTracedSystem;

typedef struct _StsTracepoint StsTracepoint;

/* @event's type is already set. */
typedef gboolean StsTracepointBuilder(const StsTracepoint *self, const StsSlots *slots,
                                      const StsTracedSystem *system, StsEvent *event);

/* Fills slots from the text that the kernel or a tool prints for the fields, and has the event built. */
typedef gboolean StsPrintedReader(const StsTracepoint *self, StsText text, const StsTracedSystem *system,
                                  StsEvent *event);

#define STS_COMM_SIZE (2 * STS_WORD_SIZE)

/* A binary record of the usual kind: its numbers are little-endian and of 32 bits or more, and its texts are
 * arrays of STS_COMM_SIZE bytes. */
typedef struct {
  guint8 has_number, has_text;
  guint16 offsets[STS_N_SLOTS]; /* 0 for a slot that it lacks */
} StsPlainLayout;

/* Takes the lower halves of the numbers. With constant @numbers and @texts, which have a bit for each slot,
 * it becomes a few loads. */
static inline void sts_slots_load_plain(StsSlots *self, const StsPlainLayout *layout, const char *record,
                                        guint numbers, guint texts) {
  self->has_number = layout->has_number & numbers;
  self->has_text = layout->has_text & texts;
#pragma GCC unroll 8
  for (int slot = 0; slot < STS_N_SLOTS; slot++) {
    const char *at = record + layout->offsets[slot];
    if (numbers >> slot & 1)
      self->numbers[slot] = GUINT32_FROM_LE(sts_load_word(at, 4));
    if (texts >> slot & 1)
      self->texts[slot] = (StsText){at, at + sts_words_find(at, '\0')};
  }
}

/* Fills slots from a record of at least STS_COMM_SIZE bytes, and has the event built. */
typedef gboolean StsPlainReader(const StsTracepoint *self, const StsPlainLayout *layout, const char *record,
                                const StsTracedSystem *system, StsEvent *event);

/* What tracepoints with like fields share. */
typedef struct {
  StsTracepointBuilder *build;
  /* Each slot's field, as "name" or, where kernels and tools differ, "name|other". The first three
   * elements of the array "args" are the fields "args", "args1" and "args2". */
  const char *fields[STS_N_SLOTS];
  guint n_required; /* a record without its first so many slots is unreadable */
  /* Only where sts_slots_read_printed() would misread the text, or be too slow. */
  StsPrintedReader *read_printed;
  gboolean starts_with_device; /* its first slot is a dev_t */
  StsPlainReader *read_plain;  /* only for the most frequent events */
} StsEventClass;

/* @slots has a bit for each that a record has. */
static inline gboolean sts_event_class_is_satisfied(const StsEventClass *self, guint slots) {
  return (~slots & ((1U << self->n_required) - 1)) == 0;
}

struct _StsTracepoint {
  const char *name;
  StsEventType type;          /* STS_EVENT_OTHER if it adds nothing to what other events tell */
  const StsEventClass *class; /* NULL if no field matters */
  const char *perfetto;       /* the names of fields 1, 2, 3… of its message in Perfetto, if it has one */
  gconstpointer detail;       /* for its builder */
};

/* The table's parts, each ended by a row without a name. */
extern const StsTracepoint sts_sched_tracepoints[], sts_task_tracepoints[], sts_marker_tracepoints[],
    sts_call_tracepoints[], sts_file_system_tracepoints[], sts_block_tracepoints[], sts_gpu_tracepoints[],
    sts_binder_tracepoints[];

/* STS_NO_SLOT for a field of no interest. */
int sts_tracepoint_find_slot(const StsTracepoint *self, StsText field);

/* These set @event's type and payload; its tid must be set. FALSE if the record is unreadable. */
gboolean sts_tracepoint_build(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                              StsEvent *event);
StsPrintedReader sts_tracepoint_read_by_name;

/* For an event that nothing reads. */
static inline void sts_tracepoint_pass_over(StsStringId name, StsEvent *event) {
  event->type = STS_EVENT_UNREAD;
  event->unread_kind = name;
}

/* Reads "key=value", "key = value" and "key value". A value is a text, and also a number if it begins like
 * one. */
void sts_slots_read_printed(StsSlots *self, const StsTracepoint *tracepoint, StsText text,
                            StsStrings *strings);

/* Raw output spells a text that is not all ASCII as "ARRAY[c3, b6, 00]". Returns what @printed stands for,
 * which can lie in @strings. */
StsText sts_text_from_byte_list(StsText printed, StsStrings *strings);
static inline StsText sts_text_from_printed(StsText printed, StsStrings *strings) {
  gboolean is_list = sts_text_ends_with(printed, "]") && sts_text_starts_with(printed, "ARRAY[");

  return is_list ? sts_text_from_byte_list(printed, strings) : printed;
}

/* Decimal, unless it begins with "0x". */
gboolean sts_scan_printed_number(StsText *text, guint64 *number);

static inline gint16 sts_priority_from_number(gint32 number) {
  return (gint16)(number > -1000 && number < 1000 ? number : STS_NO_PRIORITY);
}
