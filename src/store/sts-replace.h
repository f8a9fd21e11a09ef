/* Writes a file so that one which is already there is replaced only by a finished one, and a failure leaves
 * nothing behind. */
#pragma once

#include <stdio.h>

#include "sts-origin.h"

/* Returns 0, or an errno. */
typedef int (*StsWriteFunc)(FILE *file, gpointer data);

/* The file keeps its permissions, or gets the usual ones, as far as @audience allows. */
gboolean sts_replace_for(const char *path, StsAudience audience, StsWriteFunc write_file, gpointer data,
                         GError **error);

/* Fails, as sts_replace_for() would, if @path is no place for a file. */
gboolean sts_replace_check_path(const char *path, GError **error);
