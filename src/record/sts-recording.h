/* One recording, from asking for rights to the saved file. It runs as the user; only the helper that it
 * starts has rights. */
#pragma once

#include "sts-capture.h"
#include "sts-record-limits.h"
#include "sts-recording-run.h"

#define STS_TYPE_RECORDING (sts_recording_get_type())
G_DECLARE_FINAL_TYPE(StsRecording, sts_recording, STS, RECORDING, GObject)

/* The options are copied. A command may begin with NAME=VALUE words. */
StsRecording *sts_recording_new(const StsRecordOptions *options);

/* Records, once, until the target and its descendants end, the duration is over or sts_recording_stop() is
 * called, and then saves. "stage-changed" is emitted in the caller's main context. Cancelling throws the
 * recording away. Nothing here ever ends the target.
 *
 * With triggers, it also stops after the last catch. "caught" gives each one's StsCapture, its path and a
 * sentence, once it is saved. Those files stay. If there is one, nothing else is saved, and the last is the
 * result. */
void sts_recording_run_async(StsRecording *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                             gpointer data);

/* The capture that was saved. Rights that the user did not give are G_IO_ERROR_PERMISSION_DENIED. If only
 * the saving failed, the message names the journal, which opens like any capture. */
StsCapture *sts_recording_run_finish(StsRecording *self, GAsyncResult *result, GError **error);

/* Stops and saves; this is also a flight recorder's last Save. While it is starting, it is a cancellation. */
void sts_recording_stop(StsRecording *self);

/* For a flight recorder that is running: saves what it holds in a file of its own, and goes on. "copied" then
 * gives the StsCapture and its path, or NULL for both and a GError. */
void sts_recording_save_now(StsRecording *self);

/* In bytes, of the journal. */
gsize sts_recording_get_size(StsRecording *self);

StsRecordingStage sts_recording_get_stage(StsRecording *self);

/* In STS_RECORDING_WAITING: a sentence that names what is waited for. The signal comes again when it changes.
 */
char *sts_recording_describe_wait(StsRecording *self);

/* Once the run has finished: a sentence on how the command ended, or that it still runs. NULL if none was
 * started. */
char *sts_recording_describe_command(StsRecording *self);
