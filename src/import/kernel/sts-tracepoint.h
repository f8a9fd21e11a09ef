/* What each kernel tracepoint means, whatever format carries it: which of its named fields make which
 * StsEvent.
 *
 * A reader looks up each kind of event and the slot of each of its fields once. For every record it then
 * fills in those slots and has the event built. */
#pragma once

#include "../sts-event.h"
#include "../text/sts-scan.h"

#define STS_N_SLOTS 8
#define STS_NO_SLOT (-1)

#define STS_LINUX_CLONE_THREAD 0x10000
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

  return self->has_text >> slot & 1 ? self->texts[slot] : (StsText){nothing, nothing};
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

struct _StsTracepoint {
  const char *name;
  StsEventType type;
  StsTracepointBuilder *build;
  /* Each slot's field, as "name" or, where kernels and tools differ, "name|other". The first three
   * elements of the array "args" are the fields "args", "args1" and "args2". */
  const char *fields[STS_N_SLOTS];
  gsize n_required; /* a record without its first so many slots is unreadable */
  gconstpointer detail;
};

/* @name has no subsystem in front. NULL for an event of no interest, which is STS_EVENT_OTHER. */
const StsTracepoint *sts_tracepoint_find(StsText name);

/* STS_NO_SLOT for a field of no interest. */
int sts_tracepoint_find_slot(const StsTracepoint *self, StsText field);

/* Sets @event's type and payload; its tid must be set. FALSE if the record is unreadable. */
gboolean sts_tracepoint_build(const StsTracepoint *self, const StsSlots *slots, const StsTracedSystem *system,
                              StsEvent *event);

/* The families, each ended by a row without a name. */
extern const StsTracepoint sts_task_tracepoints[], sts_io_tracepoints[], sts_gpu_tracepoints[];

/* Shared with the parsers of printed fields. */
StsDiskOperation sts_disk_operation_parse(StsText rwbs, guint32 n_sectors);

static inline gint16 sts_priority_from_number(gint32 number) {
  return (gint16)(number > -1000 && number < 1000 ? number : STS_NO_PRIORITY);
}
