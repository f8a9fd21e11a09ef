/* The part of a runtime that reads a recorded process's tables from outside, while it runs. That is some
 * milliseconds after the events that it explains. */
#pragma once

#include "sts-code-fact.h"
#include "sts-peek.h"
#include "sts-snapshot.h"

/* It outlasts the reader. */
typedef struct {
  StsMemory memory;
  StsExports exports;
  StsCodeSink sink;
} StsLiveProcess;

typedef struct {
  gint32 tid;
  guint64 address;  /* of the lock, or 0 if it has none that lasts */
  const char *word; /* for that kind of lock */
} StsLockOwner;

/* Thread ids are the process's own. The last three functions can be NULL. */
typedef struct {
  const char *const *variables; /* prefixes of those that it needs among the exports; they end with NULL */

  /* NULL while the runtime is starting; or for good, with a translated @problem. */
  gpointer (*open)(const StsLiveProcess *process, char **problem);
  GDestroyNotify close;

  /* From here on, the process may have changed since it was last read. */
  void (*begin_round)(gpointer reader);

  /* Gives the sink what it lacks to unwind @snapshot, which was taken at @time. */
  void (*explain)(gpointer reader, const StsSnapshot *snapshot, guint64 time);

  /* Tells of executable memory. */
  void (*map)(gpointer reader, guint64 start, guint64 size, gboolean is_anonymous);

  /* NULL if it cannot be read now. The caller checks it against the kernel's name. */
  char *(*name_thread)(gpointer reader, gint32 tid);

  /* Who has the lock that the blocked thread @tid waits for. Its tid is 0 if nobody is known to. */
  StsLockOwner (*find_owner)(gpointer reader, gint32 tid);
} StsLiveReader;
