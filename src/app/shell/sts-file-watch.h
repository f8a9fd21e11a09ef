/* Notices when another program changes the file that a session's capture came from. */
#pragma once

#include "sts-session.h"

/* For as long as @session lives. A session that still reads from the file is lost; any other is warned. */
void sts_file_watch_start(StsSession *session, const char *path);
