/* Turns a journal into a .stallscope file, which holds no raw stack memory. */
#pragma once

#include "sts-capture.h"

/* @symbol_dir can be NULL. The capture lacks the warning about the journal, which its caller removes. */
StsCapture *sts_finish_load(const char *journal, const char *symbol_dir, GCancellable *cancellable,
                            GError **error);

/* Saves @capture at @output, and removes @journal. */
gboolean sts_finish_save(StsCapture *capture, const char *journal, const char *output,
                         GCancellable *cancellable, GError **error);

/* Adds to @error that @journal is left, and what it holds. */
void sts_finish_explain_leftover(const char *journal, GError **error);

/* Finishes a journal that a recorder has left behind. It replaces no file: if one is at @output, the capture
 * is named after the journal instead. @saved_at tells which. */
StsCapture *sts_finish_leftover(const char *journal, const char *output, char **saved_at, GError **error);
