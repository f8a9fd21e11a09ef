/* What the tests that really record share. They run stallscope-cli in the test's home folder. */
#pragma once

#include "sts-test.h"

#define SUBJECT STS_BUILD_DIR "/tests/record/subject"

/* Skips the test, with the reason, if not. It never asks for a password. */
gboolean machine_can_record(void);

/* Starts "stallscope-cli record" with @arguments, which are split as a shell would. Its three standard
 * streams are pipes. A @size_limit other than 0 stands for a disk of that many bytes. */
GSubprocess *recorder_start(const char *arguments, gsize size_limit);

/* Closes its input, waits for it, and checks its exit status. Returns what it said on standard error, and in
 * @output, unless that is NULL, the rest of its standard output. Both are freed when the test ends. */
const char *recorder_finish(GSubprocess *recorder, int expected_status, const char **output);

/* Starts and finishes it, and opens out.stallscope. */
StsCapture *record(const char *arguments, const char **said);

/* Records @process for a moment, and then closes its input. NULL if the test is skipped. */
StsCapture *record_running(GSubprocess *process);

/* Until @process has printed a line. */
void wait_for_line(GSubprocess *process);

/* The path of a journal of @output in the home folder, or NULL. It is freed when the test ends. */
const char *find_journal(const char *output);

/* The same, once there is one that opens and @is_ready. */
const char *wait_for_journal(const char *output, gboolean (*is_ready)(const StsCapture *capture));

/* Freed when the test ends. */
const char *home_path(const char *name);
StsCapture *open_at_home(const char *name);

/* The target's thread of that name. Another test's may have taken its core, and be in the capture too. */
const StsThread *own_thread(const StsCapture *capture, const char *name);

gboolean stack_has(const StsCapture *capture, StsStackId stack, const char *function);

/* The stalls of @thread that have @function on their stack. */
guint count_stalls_in(const StsCapture *capture, const StsThread *thread, const char *function);

void assert_contains(const char *text, const char *part);
