/* Saves what a flight recorder holds at some moment, on a thread of its own, so that the recording goes on.
 */
#pragma once

#include "sts-capture.h"
#include "sts-intake.h"
#include "sts-journal-file.h"

typedef struct _StsCopySaver StsCopySaver;

/* A copy that has been dealt with. It owns its members. */
typedef struct {
  StsCapture *capture; /* NULL if it could not be saved */
  GError *failure;
  char *path, *sentence; /* which says what was caught; NULL if the user has asked for the copy */
  gpointer recording;    /* an object of the receiver's, or NULL */
} StsCatch;

void sts_catch_free(gpointer catch);

/* Called on that thread. It takes @catch. */
typedef void (*StsCaughtFunc)(StsCatch *catch, gpointer data);

/* The arguments are borrowed. */
StsCopySaver *sts_copy_saver_new(const StsIntake *intake, GCancellable *cancellable, StsCaughtFunc on_done,
                                 gpointer data);

/* Waits until all is saved. */
void sts_copy_saver_free(StsCopySaver *self);

/* Copies @journal, which has the intake's records by now. @marks are records to add, and can be NULL. */
gboolean sts_copy_saver_add(StsCopySaver *self, StsJournalFile *journal, const char *path,
                            const GByteArray *marks, const char *sentence, GError **error);

/* The same, for a copy that the user asks for: it is named after @output and the time of day, replaces no
 * file, and tells of any failure in its StsCatch. */
void sts_copy_saver_add_now(StsCopySaver *self, StsJournalFile *journal, const char *output);

/* "run.stallscope" becomes "run-@label.stallscope". */
char *sts_copy_name(const char *output, const char *label);
