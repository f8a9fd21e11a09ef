/* Starts the helper, with rights, and the recorded command and the finisher, without. */
#pragma once

#include <gio/gio.h>

#include "sts-cgroup.h"
#include "sts-record-limits.h"
#include "sts-record-options.h"

/* Its standard output is a pipe. Its input is a socket, whose other end the caller gets in @orders and
 * closes. A command gives @token to become its target. */
GSubprocess *sts_launch_helper(const StsRecordOptions *options, const StsCgroup *cgroup, guint64 token,
                               int *orders, GError **error);

/* Says why @helper ended before it said anything. */
void sts_launch_explain_silence(const StsRecordOptions *options, GSubprocess *helper, GError **error);

/* Does nothing unless this process is root by sudo. */
gboolean sts_launch_leave_sudo(GError **error);

/* Unless @orders is -1, the command has its probes placed through that before it starts. */
GSubprocess *sts_launch_command(const StsRecordOptions *options, const char *code_folder, guint64 token,
                                int orders, GError **error);

/* A process that finishes @journal, and removes the two folders, if this one ends without having killed it.
 * Either folder can be NULL. Returns NULL if there can be none. */
GSubprocess *sts_launch_finisher(const char *journal, const char *output, const char *binaries_folder,
                                 const char *code_folder);
void sts_launch_dismiss_finisher(GSubprocess *finisher);

/* Tells programs with markers that they are wanted, until the result is closed. It is -1 if that fails. */
int sts_launch_invite_markers(void);
