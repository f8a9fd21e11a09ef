/* Saves a flight recorder's seconds whenever its watch has a catch. */
#pragma once

#include "sts-copy-saver.h"
#include "sts-record-options.h"

typedef struct _StsCatcher StsCatcher;

/* The arguments are borrowed. It fails if the options' triggers make no sense. @on_caught hears only of
 * what is saved. */
StsCatcher *sts_catcher_new(const StsRecordOptions *options, const StsIntake *intake,
                            GCancellable *cancellable, StsCaughtFunc on_caught, gpointer data,
                            GError **error);
void sts_catcher_free(StsCatcher *self);

/* What the journal must keep. */
StsTime sts_catcher_get_window(const StsCatcher *self);

/* Looks at the intake's records, which @journal has by now. */
gboolean sts_catcher_add(StsCatcher *self, StsJournalFile *journal, GError **error);

/* Once the recording has stopped: takes what has passed its limit by then. */
gboolean sts_catcher_flush(StsCatcher *self, StsJournalFile *journal, GError **error);

gboolean sts_catcher_has_caught(const StsCatcher *self);

/* Whether it has as many as are wanted, or has failed to save one. */
gboolean sts_catcher_is_done(StsCatcher *self);

/* For one that has caught: waits until all is saved, and returns the last capture. It fails with
 * @interruption, unless that is NULL or came after the last catch. */
StsCapture *sts_catcher_finish(StsCatcher *self, const GError *interruption, GError **error);

/* For one that has not. */
char *sts_catcher_describe_misses(const StsCatcher *self);
