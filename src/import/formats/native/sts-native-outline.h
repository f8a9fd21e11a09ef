/* Fills a capture with a .stallscope file's texts and objects, and points its tables at their columns and
 * zoom summaries, where those lie in the file. */
#pragma once

#include "sts-native-file.h"

/* Both return the name of the first section that makes no sense, to be freed, or NULL. */

/* @capture is new. No row is read, unless the file numbers its terms differently. */
char *sts_native_read_outline(const StsNativeFile *file, StsCapture *capture);

/* A column that has a term which the file does not name. This reads all rows. */
char *sts_native_find_unnamed_term(const StsNativeFile *file);

/* Whether the outline has terms that the file numbers differently. */
gboolean sts_native_has_translated(const StsCapture *capture);

/* Gives @capture memory that its tables point into, as they do into the file. Takes @cells. */
void sts_native_keep(StsCapture *capture, GBytes *cells);
