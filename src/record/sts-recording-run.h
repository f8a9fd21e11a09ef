/* What a recording's own thread does: start the helper and the command, store the records, and save. */
#pragma once

#include "sts-copy-saver.h"
#include "sts-record-options.h"

typedef enum {
  STS_RECORDING_STARTING, /* the user may be typing a password */
  STS_RECORDING_RUNNING,
  STS_RECORDING_WAITING, /* still recording: the target has ended, and descendants of it run on */
  STS_RECORDING_SAVING,
} StsRecordingStage;

/* What the thread shares with whoever started it. */
typedef struct {
  StsRecordOptions options; /* owns its strings */
  GCancellable *stop;
  GSubprocess *command; /* the thread's own until it has ended */
  int wants_copy;       /* atomic */
  gsize size;           /* atomic; in bytes, of the journal */
} StsRecordingState;

/* These are called off the main thread, and take @survivors and @catch. */
typedef struct {
  void (*on_stage)(StsRecordingStage stage, char *survivors, gpointer data);
  void (*on_catch)(StsCatch *catch, gpointer data);
  gpointer data;
} StsRecordingListener;

/* Fails, with what is missing and how to get it, if this build or this kernel cannot record at all. */
gboolean sts_recording_check_support(GError **error);

/* Blocks until the recording is saved. */
StsCapture *sts_recording_run(StsRecordingState *recording, const StsRecordingListener *listener,
                              GCancellable *cancellable, GError **error);
