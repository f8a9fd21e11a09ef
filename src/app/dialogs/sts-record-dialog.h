/* The Record dialog: what to record and how, and then the recording's progress. Its "recorded" signal
 * gives the StsCapture, its path, and a sentence on how the command ended, which can be NULL. */
#pragma once

#include <adwaita.h>

#define STS_TYPE_RECORD_DIALOG (sts_record_dialog_get_type())
G_DECLARE_FINAL_TYPE(StsRecordDialog, sts_record_dialog, STS, RECORD_DIALOG, AdwWindow)

GtkWindow *sts_record_dialog_new(GtkWindow *parent);
