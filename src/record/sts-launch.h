/* Starts the helper, with rights, and the recorded command, without. */
#pragma once

#include "sts-recording.h"

/* Its standard input and output are pipes. A command gives @password to become its target. */
GSubprocess *sts_launch_helper(const StsRecordOptions *options, guint64 password, GError **error);

/* Says why @helper ended before it said anything. */
void sts_launch_explain_silence(const StsRecordOptions *options, GSubprocess *helper, GError **error);

/* Does nothing unless this process is root by sudo. */
gboolean sts_launch_leave_sudo(GError **error);

GSubprocess *sts_launch_command(const StsRecordOptions *options, guint64 password, GError **error);

/* Tells programs with markers that they are wanted, until the result is closed. It is -1 if that fails. */
int sts_launch_invite_markers(void);
