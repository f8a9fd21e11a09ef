/* A .CvTrace file, in which the Concurrency Visualizer names the ETL files of a recording. */
#pragma once

#include "sts-etl-record.h"
#include "sts-source.h"

typedef struct {
  StsGuid guid;
  char *name;
} StsCvProvider;

typedef struct {
  gint32 pid;        /* of the target, or STS_NO_PID */
  GPtrArray *files;  /* as they are written */
  GPtrArray *drives; /* pairs of prefixes: the kernel's, and the one that users know */
  GArray *providers; /* StsCvProvider */
} StsCvTrace;

gboolean sts_cv_trace_detect(const char *head, gsize length);

/* Reads the file that @source is at. */
StsCvTrace *sts_cv_trace_read(StsSource *source, GError **error);
void sts_cv_trace_free(StsCvTrace *self);

/* The path of the file that a .CvTrace at @cv_path calls @name. Fails unless that is a regular file in the
 * same folder or below, also once links are followed. */
char *sts_cv_trace_find_file(const char *cv_path, const char *name, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(StsCvTrace, sts_cv_trace_free)
