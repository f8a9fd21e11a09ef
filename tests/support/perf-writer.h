/* Writes perf.data for the tests, in either byte order and either shape. */
#pragma once

#include <linux/perf_event.h>

#include "sts-test.h"

/* The events of every file. Each has the id that is its number plus one. */
typedef enum {
  WRITER_CLOCK,      /* with call chains, after a group of counters */
  WRITER_SWITCHES,   /* the software event "context-switches", with call chains */
  WRITER_SNAPSHOTS,  /* a clock with branches, x86-64's registers and the stack */
  WRITER_TRACEPOINT, /* sched_switch, with its fields */
  WRITER_N_EVENTS,
} WriterEvent;

/* Where and when a record happens. */
typedef struct {
  guint64 time;
  guint32 cpu;
  gint32 pid, tid;
} Place;

typedef struct {
  gboolean big_endian, untimed;
  GByteArray *records;
  GByteArray *features[256];
} Writer;

Writer *writer_new(gboolean big_endian);
void writer_free(Writer *self);

/* Appends values to @bytes. In @format, 1, 2, 4 and 8 are numbers of that size, each given as a guint64,
 * s is a terminated string and S one that is padded to eight bytes. */
void writer_put(const Writer *self, GByteArray *bytes, const char *format, ...);
#define N(number) ((guint64)(number))

/* A record with such a body. One of the kernel's gets @place as its trailer. */
void writer_record(Writer *self, guint32 type, guint16 misc, Place place, const char *format, ...);
void writer_bytes_record(Writer *self, guint32 type, const void *body, gsize length);

/* The bytes of a feature, to append to. */
GByteArray *writer_feature(Writer *self, guint feature);

void writer_map(Writer *self, Place place, guint64 start, const char *path);
void writer_name(Writer *self, Place place, guint16 misc, const char *name);
void writer_end_round(Writer *self);

/* @chain ends with 0. */
void writer_sample(Writer *self, WriterEvent event, Place place, const guint64 *chain);
void writer_snapshot(Writer *self, Place place, const guint64 *registers, const guint8 *stack, gsize size);
void writer_switch(Writer *self, Place place, gint32 from, guint64 state, gint32 to);

GBytes *writer_to_file(const Writer *self);
GBytes *writer_to_pipe(const Writer *self);

/* These take @bytes, and fail the test unless the capture opens, or is refused with @cause. */
StsCapture *load_bytes(GBytes *bytes, const char *symbol_dir);
void expect_refusal(GBytes *bytes, const char *cause);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Writer, writer_free)
