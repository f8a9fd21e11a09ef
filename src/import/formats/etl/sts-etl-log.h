/* The useful records of all files of one recording, on one clock.
 *
 * They are kept, because much comes after what it explains: names in the closing rundown, a stack after its
 * event, a key's stack after its last use. Once they are in time order, they are surveyed for all of that,
 * and then replayed to the importer. */
#pragma once

#include "sts-etl-record.h"
#include "sts-importer.h"

#define STS_ETL_MAX_FILES 256
#define STS_ETL_LOOK_AHEAD 16

typedef struct {
  guint64 frequency, origin; /* in ticks */
  StsTime origin_time;
  guint32 build; /* of Windows */
  gboolean has_switches;
} StsEtlFile;

typedef struct {
  StsImporter *importer;
  StsCapture *capture;
  StsDamage *damage;

  GArray *files;      /* StsEtlFile */
  GPtrArray *notes;   /* StsEtlRecord, in the files' order */
  GPtrArray *records; /* StsEtlRecord */
  StsRange range;     /* from the first record to the last, kept or not */
  guint position;     /* of the record that is being surveyed or replayed */

  GPtrArray *blocks; /* in which the records lie */
  guint8 *room;
  gsize room_size;
} StsEtlLog;

StsEtlLog *sts_etl_log_new(StsImporter *importer);
void sts_etl_log_free(StsEtlLog *self);

/* Keeps a copy of @header and of its size in bytes from @data. */
StsEtlRecord *sts_etl_log_add(StsEtlLog *self, const StsEtlRecord *header, const void *data);

/* Puts the records in time order, and moves time 0 to the first if that lies before it. */
void sts_etl_log_sort(StsEtlLog *self);

static inline const StsEtlRecord *sts_etl_log_get(const StsEtlLog *self, guint position) {
  return g_ptr_array_index(self->records, position);
}

/* Once they are sorted, neighbours lie far apart. @position may be past either end. */
static inline void sts_etl_log_prefetch(const StsEtlLog *self, guint position) {
  if (position < self->records->len)
    __builtin_prefetch(sts_etl_log_get(self, position));
}

static inline StsEtlFile *sts_etl_log_file(const StsEtlLog *self, guint index) {
  return &g_array_index(self->files, StsEtlFile, index);
}

/* Counts a record whose payload has proved too short. Returns whether it was whole. */
static inline gboolean sts_etl_log_check(StsEtlLog *self, const StsBinary *payload) {
  self->damage->counts[STS_DAMAGE_UNREADABLE_RECORDS] += payload->failed;
  return !payload->failed;
}

/* STS_NO_TIME if it lies more than a year from the file's header, which only damage explains. */
StsTime sts_etl_file_time(const StsEtlFile *self, guint64 ticks);
StsTime sts_etl_file_duration(const StsEtlFile *self, guint64 ticks);

static inline StsEvent sts_etl_event_at(StsEventType type, StsTime time) {
  StsEvent event = STS_EVENT_INIT;

  event.type = type;
  event.time = time;
  return event;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsEtlLog, sts_etl_log_free)
