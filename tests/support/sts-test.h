/* What the tests share: loading captures, and asking them plain questions. */
#pragma once

#include "sts-list.h"
#include "sts-loader.h"

/* Replaces g_test_init(). Tests get a home folder of their own, and no debuginfod servers. */
void sts_test_init(int *argc, char ***argv);

/* The path of a file in the source tree, such as "tests/data/cases/chain.txt". Freed when the test ends. */
const char *sts_test_path(const char *relative);

/* Writes a file in that home folder. Its path is freed when the test ends. */
const char *sts_test_write(const char *name, const void *bytes, gssize length);

/* A file's bytes, unpacked. */
GBytes *sts_test_read(const char *relative);

/* These fail the test if the capture does not open. */
StsCapture *sts_test_load(const char *relative);
StsCapture *sts_test_load_text(const char *text);

StsCapture *sts_test_try_load(const void *bytes, gssize length, GError **error);

/* The only thread with that name. */
StsThread *sts_test_thread(const StsCapture *capture, const char *name);

gboolean sts_test_has_warning(const StsCapture *capture, const char *part);

/* The named fields of every item, as plain values: "1201 400000|1202 300000". Freed when the test ends. */
const char *sts_test_list(StsCapture *capture, StsItemType type, const char *fields);
const char *sts_test_describe_table(const StsResultTable *table, const char *fields);

/* Reads every field of every item, and checks what must hold of any capture that opens. */
void sts_test_check_capture(StsCapture *capture);

/* Loads copies of @sample that are cut off or corrupted at places drawn from @seed. Each must be refused
 * with a cause, or pass sts_test_check_capture(). */
void sts_test_mangle(GBytes *sample, guint32 seed, guint n_rounds);
