/* The payloads of the events about files, disks and GPUs. */
#pragma once

#include "sts-calls.h"
#include "sts-strings.h"

typedef struct {
  const StsCall *call; /* NULL for a call that has nothing to do with descriptors */
  gint64 result;
  gint32 arguments[3];
  StsStringId path;
} StsCallEvent;

typedef enum { STS_DISK_READ, STS_DISK_WRITE, STS_DISK_FLUSH, STS_DISK_OTHER } StsDiskOperation;

typedef struct {
  guint64 sector;
  guint32 n_sectors;
  guint32 major, minor;
  StsDiskOperation operation;
} StsDiskEvent;

typedef struct {
  guint64 context, sequence; /* together they name the job's fence */
  StsStringId engine, device;
  gboolean from_driver; /* the scheduler's own events win where an engine has both */
} StsGpuEvent;
