/* Writes ETL files. It shares no code with the reader. */
#pragma once

#include "sts-test.h"

#define STS_ETL_N_CORES 2
#define STS_ETL_BUFFER_SIZE 4096

/* What is left at 0 is as on a 64-bit Windows 10 whose clock ticks in nanoseconds. */
typedef struct {
  gboolean is_32_bit, is_compressed;
  guint32 build, mode, clock, n_lost_events, n_lost_buffers, n_overwritten_buffers;
  guint64 frequency;
  guint64 first_ticks; /* of the file's header, counted from the recording's start */
  guint64 delay;       /* of its time of day, in seconds */
} StsEtlOptions;

typedef struct {
  StsEtlOptions options;

  /* Of the records that follow. */
  guint64 ticks;
  guint core;
  gint32 tid, pid;

  GByteArray *records[STS_ETL_N_CORES], *buffers;
  guint n_buffers;
} StsEtlWriter;

typedef struct {
  const char *provider;
  guint16 id;
  guint8 version, opcode;
  guint16 task, flags;
  guint8 level;              /* 0 stands for 4, informational */
  guint64 activity;          /* the first half of its GUID */
  const char *name, *schema; /* TraceLogging's: the provider's name, and the event's metadata as fields */
} StsEtlHeader;

StsEtlWriter *sts_etl_writer_new(StsEtlOptions options);
void sts_etl_writer_free(StsEtlWriter *self);

/* Returns @self, for the call that writes the record. */
StsEtlWriter *sts_etl_at(StsEtlWriter *self, guint64 ticks, guint core, gint32 tid);

/* A payload is a list of fields, split as by a shell:
 *   1:N 2:N 4:N 8:N  a number of that many bytes       p:N     a pointer
 *   t:N              a time, counted as @ticks is      z:N     N zero bytes
 *   a:TEXT w:TEXT    narrow or wide terminated text    g:GUID
 *   r:TEXT           text without a terminator */
void sts_etl_append_fields(const StsEtlWriter *self, GByteArray *bytes, const char *fields);

/* A kernel record under the header that names the thread, and under the one that does not. */
void sts_etl_write_system(StsEtlWriter *self, guint hook, guint version, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void sts_etl_write_perfinfo(StsEtlWriter *self, guint hook, guint version, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

void sts_etl_write_classic(StsEtlWriter *self, const char *guid, guint opcode, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void sts_etl_write_event(StsEtlWriter *self, StsEtlHeader header, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* A whole record, with its header. */
void sts_etl_write_raw(StsEtlWriter *self, const char *fields);

/* Ends the current core's buffer, and gives it @flags. */
void sts_etl_flush(StsEtlWriter *self, guint flags);

/* The file. No record can follow. */
GBytes *sts_etl_finish(StsEtlWriter *self);

/* Writes that file in the test's home folder, and returns its path. */
const char *sts_etl_save(StsEtlWriter *self, const char *name);

/* These fail the test unless the capture opens and is sound; the second also if it has a warning. */
StsCapture *sts_etl_open(const char *path);
StsCapture *sts_etl_load(StsEtlWriter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsEtlWriter, sts_etl_writer_free)
