/* Makes trace.dat files in forms that no capture at hand has. */
#pragma once

#include <glib.h>

#define STS_DAT_N_CORES 2
#define STS_DAT_N_INSTANCES 2

typedef struct {
  guint version;
  const char *compression;
  gboolean big_endian;
  guint word_size;
} StsDatFlavor;

typedef struct _StsDatWriter StsDatWriter;

StsDatWriter *sts_dat_writer_new(const StsDatFlavor *flavor);
void sts_dat_writer_free(StsDatWriter *self);

void sts_dat_writer_set_clock(StsDatWriter *self, guint instance, const char *clock);
void sts_dat_writer_add_option(StsDatWriter *self, guint id, const char *text);
void sts_dat_writer_set_tick_rate(StsDatWriter *self, guint32 factor, guint32 shift);
void sts_dat_writer_set_latency_text(StsDatWriter *self, const char *text);

/* Where the next records go, and the thread and flags that they carry. */
void sts_dat_writer_select(StsDatWriter *self, guint instance, guint core, gint32 tid, guint flags);

/* @fields is like "pid=4:12,comm=c:Main", each with a kind: 1, 2, 4 or 8 bytes, a word (w), 16 characters
 * (c), a __data_loc (l) or __rel_loc (r) string, text to the end (t), or words apart by blanks (a). An
 * event's first record decides its format. */
void sts_dat_writer_add(StsDatWriter *self, guint64 time, const char *event, const char *fields);

void sts_dat_writer_add_discarded(StsDatWriter *self, guint64 time);
void sts_dat_writer_add_absolute_time(StsDatWriter *self, guint64 time);
void sts_dat_writer_add_unknown(StsDatWriter *self, guint64 time);

/* Begins a page that follows a loss; a @count of 0 is not stored. */
void sts_dat_writer_lose(StsDatWriter *self, guint64 count);

GBytes *sts_dat_writer_finish(StsDatWriter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsDatWriter, sts_dat_writer_free)
