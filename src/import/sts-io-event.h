/* The payloads of the events about files, disks and GPUs. */
#pragma once

#include "sts-calls.h"
#include "sts-strings.h"
#include "sts-time.h"

/* A capture can report one call in all of these ways. Each lies within the ones before it. */
typedef enum {
  STS_CALL_NAMED,    /* a system call */
  STS_CALL_NUMBERED, /* a system call from raw_syscalls; the file tracker looks it up */
  STS_CALL_WHOLE,    /* a file system's account of a whole read or write */
  STS_CALL_STEP,     /* its account of one page, or of a sync */
} StsCallSource;

typedef struct {
  const StsCall *call; /* NULL for a call that has nothing to do with descriptors */
  gint32 result;       /* see sts_call_result() */
  gint32 arguments[3];
  StsStringId path; /* the file that is opened, or the one that the first argument is known to mean */

  guint8 source;  /* StsCallSource */
  guint8 abi : 4; /* the StsAbi that the capture names */
  guint8 likely_abi : 3;
  guint8 waits_on_futex : 1; /* its last argument is then the high half of its first */
  guint16 number;
} StsCallEvent;

/* The address that an entry is about to wait on, or 0. */
static inline guint64 sts_call_event_get_futex(const StsCallEvent *self) {
  return self->waits_on_futex ? (guint64)(guint32)self->arguments[2] << 32 | (guint32)self->arguments[0] : 0;
}

/* No descriptor or count of bytes is as large as this, which stands for any other result. */
#define STS_CALL_NO_RESULT G_MININT32

static inline gint32 sts_call_result(gint64 result) {
  return result == (gint32)result ? (gint32)result : STS_CALL_NO_RESULT;
}

typedef enum { STS_DISK_READ, STS_DISK_WRITE, STS_DISK_FLUSH, STS_DISK_OTHER } StsDiskOperation;

typedef struct {
  guint64 sector;
  guint32 n_sectors;
  guint32 major, minor;
  StsDiskOperation operation;
  StsStringId device;  /* the kernel's name for it, if the capture tells */
  gboolean is_requeue; /* a queueing of what the driver has turned down, and is to be issued again */
} StsDiskEvent;

/* The context of a fence whose sequence is its address. */
#define STS_FENCE_ADDRESS G_MAXUINT64

typedef struct {
  guint64 context, sequence; /* together they name the job's fence */
  StsStringId engine, device;
  gboolean from_driver; /* the scheduler's own events win where an engine has both */
  /* A queueing that counts as the start, or a clean-up that counts as the end, if nothing better comes. */
  gboolean stands_in;
} StsGpuEvent;

/* A file operation, disk request or GPU packet that is reported whole, at its end. */
typedef struct {
  StsTime start; /* of a packet: when it reached the hardware */
  union {
    gint64 bytes;   /* negative if unknown */
    StsTime queued; /* of a packet: when it was queued, or STS_NO_TIME */
  };
  gint32 tid;        /* the thread that issued it, which may have ended since */
  StsStringId name;  /* the file's path, or what kind of packet it is */
  StsStringId means; /* the name of the call, the disk or the engine */
  guint8 flags;      /* STS_ITEM_WRITE and STS_ITEM_OPEN */
} StsTransferEvent;
