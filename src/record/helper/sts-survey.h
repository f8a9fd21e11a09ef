/* What was there before the recording began, as /proc tells it. */
#pragma once

#include <glib.h>

/* The ids of @root and its descendants, or of all processes if @root is 0. Empty if there is no such
 * process. */
GArray *sts_survey_list_processes(int root);

char *sts_survey_read_name(int pid);
int sts_survey_find_parent(int pid);

/* Also true of one that only waits for its parent to collect it. */
gboolean sts_survey_has_ended(int pid);

/* These add records to the stream. */
void sts_survey_add_threads(int pid);
void sts_survey_add_mappings(int pid);
void sts_survey_add_kernel_symbols(void);
