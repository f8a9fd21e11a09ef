/* The processes and threads of a log, each with its whole life. Windows uses their ids again at once. */
#pragma once

#include "sts-etl-log.h"

/* The kernel's modules are listed as this process's. */
#define STS_ETL_IDLE_PID 0

typedef struct {
  gint32 tid;
  guint32 process; /* STS_NO_ID if unknown */
  guint64 start_address;
  StsStringId name;
  StsThreadKind kind;
  guint first, last; /* positions in the log; @last is G_MAXUINT unless it has exited */
  gboolean is_born, is_described, is_dead;
} StsEtlThread;

typedef struct _StsEtlTasks StsEtlTasks;

StsEtlTasks *sts_etl_tasks_new(StsEtlLog *log);
void sts_etl_tasks_free(StsEtlTasks *self);

/* During the survey. A @pid can be STS_NO_PID. */

void sts_etl_tasks_survey(StsEtlTasks *self, const StsEtlRecord *record);

/* The number of the process that has the id now. */
guint32 sts_etl_tasks_get_process(StsEtlTasks *self, gint32 pid);

/* The thread runs now, so it is alive. */
void sts_etl_tasks_see(StsEtlTasks *self, gint32 tid, gint32 pid);

/* The record is about the thread, which may have ended. */
void sts_etl_tasks_mention(StsEtlTasks *self, gint32 tid, gint32 pid);

/* The thread leaves its core for the last time. */
void sts_etl_tasks_bury(StsEtlTasks *self, gint32 tid);

/* During the replay. */

/* The next thread that the log's current record is the first to tell of, or NULL. It must then be pushed. */
const StsEtlThread *sts_etl_tasks_next_new(StsEtlTasks *self);
void sts_etl_tasks_push(StsEtlTasks *self, const StsEtlThread *thread, StsTime time, StsStackId start);

void sts_etl_tasks_replay(StsEtlTasks *self, const StsEtlRecord *record);

/* NULL unless a living thread has the id. */
const StsEtlThread *sts_etl_tasks_find(const StsEtlTasks *self, gint32 tid);
